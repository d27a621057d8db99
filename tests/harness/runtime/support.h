// What the runtime's tests share. They expect HIT_CPU_DEVICES=2 and HIT_CPU_MEMORY_MIB=64.
#pragma once

#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

#include <atomic>
#include <initializer_list>
#include <thread>
#include <utility>

#include "../../../cpu/runtime/hip_version.h"

#define EXPECT_OK(call) EXPECT_EQ(call, hipSuccess)

inline void PrintTo(hipError_t error, std::ostream* out) { *out << hipGetErrorName(error); }

// 604 for HIP 6.4.
#define TESTED_HIP (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR)

// What AMD's runtime does in the tested version: `first` in HIP 5.2, and then as it changed. The
// tests state this themselves, and use none of the runtime's own constants.
template <class T>
T by_version(T first, std::initializer_list<std::pair<int, T>> changes) {
  for (const auto& [version, value] : changes) {
    if (TESTED_HIP >= version) first = value;
  }
  return first;
}

// Each test ends with both devices reset, so it needn't free anything.
class RuntimeTest : public testing::Test {
 protected:
  void TearDown() override {
    for (const int device : {1, 0}) {
      EXPECT_OK(hipSetDevice(device));
      EXPECT_OK(hipDeviceReset());
    }
    (void)hipGetLastError();
  }
};

inline hipStream_t new_stream(unsigned flags = hipStreamDefault) {
  hipStream_t stream = nullptr;
  EXPECT_OK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline hipEvent_t new_event(unsigned flags = hipEventDefault) {
  hipEvent_t event = nullptr;
  EXPECT_OK(hipEventCreateWithFlags(&event, flags));
  return event;
}

template <class T = char>
T* device_memory(size_t count) {
  T* memory = nullptr;
  EXPECT_OK(hipMalloc(&memory, count * sizeof(T)));
  return memory;
}

template <class T = char>
T* pinned_memory(size_t count) {
  T* memory = nullptr;
  EXPECT_OK(hipHostMalloc(&memory, count * sizeof(T)));
  return memory;
}

// A host function that adds one to an int.
inline void increment(void* counter) { ++*static_cast<int*>(counter); }

// Holds up a stream until it is opened, so that a test can look at unfinished work without timing.
class Gate {
 public:
  explicit Gate(hipStream_t stream) { EXPECT_OK(hipLaunchHostFunc(stream, &Gate::wait_at, this)); }
  ~Gate() {
    open();
    while (!passed_) std::this_thread::yield();
  }
  void open() { open_ = true; }

 private:
  static void wait_at(void* data) {
    auto& gate = *static_cast<Gate*>(data);
    while (!gate.open_) std::this_thread::yield();
    gate.passed_ = true;
  }

  std::atomic<bool> open_{false}, passed_{false};
};
