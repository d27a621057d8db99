// What a case tells main() beside Catch2's own results. Safe from any thread, as Catch2 is not.
#pragma once

#include <mutex>
#include <string>
#include <utility>

namespace hit {

class CaseNotes {
 public:
  static CaseNotes& current() {
    static CaseNotes notes;
    return notes;
  }

  void skip(const std::string& reason) {
    const Lock lock(mutex_);
    skipReason_ = reason.empty() ? "no reason given" : reason;
  }

  void failInThread(const char* file, int line, const std::string& message) {
    const Lock lock(mutex_);
    threadFailures_ += file + (":" + std::to_string(line)) + ": " + message + "\n";
  }

  bool hasThreadFailures() {
    const Lock lock(mutex_);
    return !threadFailures_.empty();
  }

  // Each gives an empty string if there is nothing to tell.
  std::string takeSkipReason() { return take(skipReason_); }
  std::string takeThreadFailures() { return take(threadFailures_); }

 private:
  using Lock = std::lock_guard<std::mutex>;

  std::string take(std::string& note) {
    const Lock lock(mutex_);
    std::string taken;
    taken.swap(note);
    return taken;
  }

  std::mutex mutex_;
  std::string skipReason_;
  std::string threadFailures_;
};

}  // namespace hit
