// What a case tells main() beside Catch2's own results. Safe from any thread, as Catch2 is not.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>
#include <mutex>
#include <string>
#include <utility>

#include "../hit/failed_checks.h"

namespace hit {

// The process that runs the cases, whose number is also that of its first thread.
inline pid_t runner() {
  static const pid_t first = getpid();
  return first;
}
static const pid_t kRunnerBeforeAnyFork = runner();

// Catch2 hears nothing from a child, and a failure in another thread ends it with a signal.
inline std::string reportedIfElsewhere(const char* file, int line, const std::string& message) {
  if (syscall(SYS_gettid) != runner()) hit_report_failed_check(file, line, message.c_str());
  return message;
}

// The skip and the failures in other threads of the case that is running.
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
    if (getpid() != runner()) hit_report_failed_check(file, line, message.c_str());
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
