// --hit-sanitize=race: finds two threads of a block that touch the same bytes with no barrier
// between them, whichever of them happens to run first.
#pragma once

#include <unordered_map>
#include <vector>

#include "exec/abi.h"

namespace hit::exec {

struct Lane;

class RaceDetector {
 public:
  // Called after the access. Ends the process with a report if it races with an earlier one.
  void check(const Lane& lane, const abi::Access& access, const char* address, size_t size);

  // A fence publishes the thread's earlier accesses, as a lock or a tile's sync() needs.
  void note_fence(const Lane& lane);

  // At a barrier, and at the start of a block.
  void forget() {
    if (!words_.empty()) decltype(words_)().swap(words_);
  }

 private:
  static constexpr size_t kWordBytes = 4;
  static constexpr size_t kMaxWords = 1 << 18;  // beyond that, it starts afresh

  struct Touch {
    const abi::Access* access;
    uint32_t fences;  // of its thread, at the time
    uint16_t thread;
    uint8_t bytes;  // a bit for each byte of the word; 0 if there was no access
  };

  // Two readers are enough: at least one of them isn't the thread that writes next.
  struct Word {
    Touch write;
    Touch reads[2];
    char written[kWordBytes];
  };

  void check_word(const Lane& lane, const char* word_address, const Touch& touch);
  bool is_unordered(const Touch& earlier, const Touch& later) const;

  std::unordered_map<const char*, Word> words_;
  std::vector<uint32_t> fences_;  // by thread
};

}  // namespace hit::exec
