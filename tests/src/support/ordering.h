// Making the order of asynchronous work visible.
#pragma once

#include <chrono>
#include <thread>

#include "handles.h"

namespace suite {

template <typename T>
__global__ void appendDigitKernel(T* number, int digit) {
  *number = *number * 10 + digit;
}

// Steps 1, 2 and 3 turn 0 into 123 only if each runs once, and in that order.
template <typename T>
void appendDigit(const DeviceArray<T>& number, int digit, hipStream_t stream) {
  appendDigitKernel<<<1, 1, 0, stream>>>(number.get(), digit);
}

constexpr int kDelayMilliseconds = 30;

// Holds a stream up, so that work which wrongly fails to wait for it gets ahead. A runtime that
// keeps the order passes however long or short the delay is.
inline void delay(hipStream_t stream) {
  const hipStreamCallback_t sleep = [](hipStream_t, hipError_t, void*) {
    std::this_thread::sleep_for(std::chrono::milliseconds(kDelayMilliseconds));
  };
  HIPCHECK(hipStreamAddCallback(stream, sleep, nullptr, 0));
}

template <typename Condition>
void waitUntil(const char* what, Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) failed("gave up waiting until %s", what);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

}  // namespace suite
