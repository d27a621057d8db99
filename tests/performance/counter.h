// A number in device memory that each timed kernel adds to, which proves that every one ran.
#pragma once

#include "timing.h"

class Counter {
 public:
  Counter() {
    HIPCHECK(hipMalloc(&value_, sizeof *value_));
    HIPCHECK(hipMemset(value_, 0, sizeof *value_));
    HIPCHECK(hipDeviceSynchronize());
  }
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;
  ~Counter() { HIPCHECK(hipFree(value_)); }

  unsigned* address() const { return value_; }

  void expect(benchmark::IterationCount launches) const {
    unsigned found = 0;
    HIPCHECK(hipMemcpy(&found, value_, sizeof found, hipMemcpyDeviceToHost));
    if (found != launches)
      failed("%u of %lld kernels ran", found, static_cast<long long>(launches));
  }

 private:
  unsigned* value_ = nullptr;
};
