#include "timer.h"

#include <chrono>

namespace {

i64 nowNanoseconds() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(now).count();
}

}  // namespace

void CPerfCounter::Start() {
  running_ = true;
  startNanoseconds_ = nowNanoseconds();
}

void CPerfCounter::Stop() {
  if (running_) totalNanoseconds_ += nowNanoseconds() - startNanoseconds_;
  running_ = false;
}

void CPerfCounter::Reset() { totalNanoseconds_ = 0; }

double CPerfCounter::GetElapsedTime() const { return static_cast<double>(totalNanoseconds_) / 1e9; }
