#include "exec/race_detector.h"

#include <algorithm>

#include "exec/block_run.h"
#include "exec/report.h"

namespace hit::exec {
namespace {

bool is_write(const abi::Access& access) { return access.flags & abi::Access::kWrite; }
const char* verb(const abi::Access& access) { return is_write(access) ? "write" : "read"; }

[[noreturn]] void report_race(const Lane& lane, const char* address, const abi::Access& access,
                              const abi::Access& earlier, uint32_t earlier_thread) {
  const abi::Block& block = *lane.block;
  const auto [width, height, depth] = block.size;
  const uint32_t other[] = {earlier_thread % width, earlier_thread / width % height,
                            earlier_thread / width / height};
  const size_t offset =
      reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(block.shared);
  const std::string memory = offset < BlockRun::kSharedReservation
                                 ? "shared memory at offset " + std::to_string(offset)
                                 : "global memory at " + describe_address(address);
  report_finding(std::string(access.location) + ": race: no barrier separates this " +
                     verb(access) + " of " + memory + " from the " + verb(earlier) + " by thread " +
                     describe_index(other) + " at " + earlier.location,
                 lane);
}

}  // namespace

void RaceDetector::note_fence(const Lane& lane) {
  fences_.resize(kMaxThreadsPerBlock);
  ++fences_[lane.place.rank];
}

void RaceDetector::check(const Lane& lane, const abi::Access& access, const char* address,
                         size_t size) {
  fences_.resize(kMaxThreadsPerBlock);
  if (words_.size() > kMaxWords) forget();
  const auto thread = static_cast<uint16_t>(lane.place.rank);
  while (size != 0) {
    const size_t skipped = reinterpret_cast<uintptr_t>(address) % kWordBytes;
    const size_t count = std::min(size, kWordBytes - skipped);
    const auto bytes = static_cast<uint8_t>(((1U << count) - 1) << skipped);
    check_word(lane, address - skipped, {&access, fences_[thread], thread, bytes});
    address += count;
    size -= count;
  }
}

bool RaceDetector::is_unordered(const Touch& earlier, const Touch& later) const {
  return (earlier.bytes & later.bytes) != 0 && earlier.thread != later.thread &&
         earlier.fences == fences_[earlier.thread] &&
         (earlier.access->flags & later.access->flags & abi::Access::kSynchronizing) == 0;
}

void RaceDetector::check_word(const Lane& lane, const char* word_address, const Touch& touch) {
  Word& word = words_[word_address];
  const auto require_order = [&](const Touch& earlier) {
    if (is_unordered(earlier, touch)) {
      report_race(lane, word_address, *touch.access, *earlier.access, earlier.thread);
    }
  };

  if (!is_write(*touch.access)) {
    require_order(word.write);
    const bool first_is_free = word.reads[0].bytes == 0 || word.reads[0].thread == touch.thread;
    word.reads[first_is_free ? 0 : 1] = touch;
    return;
  }

  // Threads that all store the same value, such as a flag, don't depend on their order.
  bool changed = false;
  for (size_t i = 0; i < kWordBytes; ++i) {
    if ((touch.bytes >> i & 1) == 0) continue;
    changed |= (word.write.bytes >> i & 1) != 0 && word.written[i] != word_address[i];
    word.written[i] = word_address[i];
  }
  if (changed) require_order(word.write);
  for (const Touch& read : word.reads) require_order(read);
  word.write = touch;
}

}  // namespace hit::exec
