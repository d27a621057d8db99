// What HIT tests share: verdicts, checks, command-line options and vector-add helpers.
// Usable from C, from plain C++ and from HIP. The reference is docs/test-common.md.
#pragma once

// Old tests count on getting these from here.
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/time.h>
#ifdef __cplusplus
#include <chrono>
#include <iomanip>
#include <iostream>
#include <typeinfo>
#endif

#include <hip/hip_runtime.h>
#include <hip/hip_runtime_api.h>

#include "hit/options.h"
#include "hit/verdict.h"
#ifdef __cplusplus
#include "hit/arrays.h"
#include "hit/kernels.h"
#endif

// Terminal colours.
#define KNRM "\x1B[0m"
#define KRED "\x1B[31m"
#define KGRN "\x1B[32m"
#define KYEL "\x1B[33m"
#define KBLU "\x1B[34m"
#define KMAG "\x1B[35m"
#define KCYN "\x1B[36m"
#define KWHT "\x1B[37m"

#define HC __attribute__((hc))
#define aligned_free(pointer) free(pointer)

// The most host threads that a test should start.
#ifndef MAX_THREADS
#define MAX_THREADS 100
#endif

extern const char* HIP_VISIBLE_DEVICES_STR;
extern const char* CUDA_VISIBLE_DEVICES_STR;
extern const char* PATH_SEPERATOR_STR;  // Spelt as old tests spell it.
extern const char* NULL_DEVICE;

#ifdef __cplusplus

#define TYPENAME(...) typeid(__VA_ARGS__).name()

// How many threads the host's cores and memory allow. A `maxThreads` of 0 sets no limit.
size_t getHostThreadCount(size_t megabytesPerThread = 200, size_t maxThreads = 0);

namespace HipTest {

// Microseconds on a clock that never goes back.
inline long long get_time() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

// Milliseconds between two readings of get_time().
double elapsed_time(long long startTimeUs, long long stopTimeUs);

// Enough blocks to fill the current device, but no more than `elements` need.
inline unsigned setNumBlocks(unsigned blocksPerUnit, unsigned blockSize,
                             hit::Placed<size_t> elements) {
  unsigned setNumBlocks(unsigned, unsigned, size_t);  // Hidden here, or calls would prefer it.
  hit::latestCaller() = elements.place;
  return setNumBlocks(blocksPerUnit, blockSize, elements.value);
}

}  // namespace HipTest

#endif
