// Warp operations for code where only some lanes are active.
//
// On AMD the lanes that reach an operation take part in it. NVIDIA's lanes may drift apart, and
// promise to meet only where a mask names them. So the tests pass the lanes that should be active,
// which NVIDIA is told and AMD must find for itself.
#pragma once

#include "suite.h"

using Mask = unsigned long long;

__device__ inline unsigned lane() { return threadIdx.x % warpSize; }

#ifdef __HIP_PLATFORM_NVIDIA__
__device__ inline Mask ballotAmong(Mask lanes, bool vote) { return __ballot_sync(lanes, vote); }
__device__ inline int shuffleAmong(Mask lanes, int value, int from) {
  return __shfl_sync(lanes, value, from);
}
#else
__device__ inline Mask ballotAmong(Mask, bool vote) { return __ballot(vote); }
__device__ inline int shuffleAmong(Mask, int value, int from) { return __shfl(value, from); }
#endif

constexpr Mask kAllLanes = ~Mask{0};

// The reference: the lanes of thread i's warp whose thread index satisfies `condition`.
template <typename Condition>
Mask lanesWhere(size_t i, Condition condition) {
  static const size_t lanes = attribute(hipDeviceAttributeWarpSize);
  Mask mask = 0;
  for (size_t bit = 0; bit < lanes; ++bit) {
    if (condition(i - i % lanes + bit)) mask |= Mask{1} << bit;
  }
  return mask;
}
