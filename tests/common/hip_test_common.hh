// What Catch2 tests of HIP share, under the names that ROCm/hip-tests gives it.
// The reference is docs/catch2.md.
#pragma once

// Existing tests count on getting these from here.
#include <sys/time.h>
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include <hip/hip_runtime.h>

#include "catch2/checks.h"
#include "catch2/guards.h"
#include "compare_arrays.h"

// HIPCHECK, HIPASSERT and failed() end the whole program, and so are safe in any thread.
#include "hit/verdict.h"
#undef passed  // It would hide the failures that Catch2 has recorded.

#define HT_LINUX 1
#define HT_WIN 0
#if defined(__HIP_PLATFORM_NVIDIA__) || defined(__HIP_PLATFORM_NVCC__)
#define HT_AMD 0
#define HT_NVIDIA 1
#else
#define HT_AMD 1
#define HT_NVIDIA 0
#endif

#define CHECK_IMAGE_SUPPORT                                \
  if (!HipTest::isImageSupported()) {                      \
    HipTest::HIP_SKIP_TEST("this device has no textures"); \
    return;                                                \
  }

namespace HipTest {
// test_common.cpp, which the same program may link, has other functions of these names.
inline namespace catch2 {

// Makes the case `skipped`, unless it also fails. The caller then returns.
inline void HIP_SKIP_TEST(const std::string& reason) {
  std::cout << "Skipping: " << reason << std::endl;
  hit::CaseNotes::current().skip(reason);
}

inline int getDeviceCount(hit::Place caller = hit::Place()) {
  int count = 0;
  HIT_CHECK_CASE_AT(caller, hipGetDeviceCount(&count));
  return count;
}

inline int currentDeviceAttribute(hipDeviceAttribute_t attribute,
                                  hit::Place caller = hit::Place()) {
  int device = 0;
  int value = 0;
  HIT_CHECK_CASE_AT(caller, hipGetDevice(&device));
  HIT_CHECK_CASE_AT(caller, hipDeviceGetAttribute(&value, attribute, device));
  return value;
}

inline bool isImageSupported(hit::Place caller = hit::Place()) {
#if HT_AMD
  return currentDeviceAttribute(hipDeviceAttributeImageSupport, caller) != 0;
#else
  static_cast<void>(caller);
  return true;
#endif
}

// Enough blocks to fill the current device, but no more than `elements` need.
inline unsigned setNumBlocks(unsigned blocksPerUnit, unsigned blockSize,
                             hit::Placed<size_t> elements) {
  if (blockSize == 0) hit::failCaseAt(elements.place, "a block needs at least one thread");
  const size_t units =
      currentDeviceAttribute(hipDeviceAttributeMultiprocessorCount, elements.place);
  const size_t needed = elements.value / blockSize + (elements.value % blockSize != 0);
  return static_cast<unsigned>(std::min(units * blocksPerUnit, needed));
}

// Microseconds on a clock that never goes back.
inline long long get_time() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

// Milliseconds between two readings of get_time().
inline double elapsed_time(long long startTimeUs, long long stopTimeUs) {
  return static_cast<double>(stopTimeUs - startTimeUs) / 1000;
}

inline int RAND_R(unsigned* seed) { return rand_r(seed); }

}  // namespace catch2
}  // namespace HipTest
