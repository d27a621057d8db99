// The standard kernels. Each covers its whole array with a grid of any size.
#pragma once

#include <hip/hip_runtime.h>

#if defined(__HIPCC__) || defined(__CUDACC__)

namespace hit {

// Calls `visit` with this thread's share of the indices below `count`.
template <typename Visit>
__device__ void forOwnIndices(size_t count, Visit visit) {
  const size_t threads = size_t{gridDim.x} * blockDim.x;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += threads) visit(i);
}

// Starts at the far end, so that a copy which doesn't wait for the kernel meets stale data.
template <typename Visit>
__device__ void forOwnIndicesReversed(size_t count, Visit visit) {
  forOwnIndices(count, [&](size_t i) { visit(count - 1 - i); });
}

}  // namespace hit

namespace HipTest {

template <typename T>
__global__ void vectorADD(const T* a, const T* b, T* sum, size_t count) {
  hit::forOwnIndices(count, [=](size_t i) { sum[i] = a[i] + b[i]; });
}

template <typename T>
__global__ void vectorADDReverse(const T* a, const T* b, T* sum, size_t count) {
  hit::forOwnIndicesReversed(count, [=](size_t i) { sum[i] = a[i] + b[i]; });
}

// The old launch macro passes a hipLaunchParm first. Its type is a template parameter here so that
// `vectorADD<int>` still names a single function, whose address can be taken.
template <typename T, typename LaunchParm>
__global__ void vectorADD(LaunchParm, const T* a, const T* b, T* sum, size_t count) {
  hit::forOwnIndices(count, [=](size_t i) { sum[i] = a[i] + b[i]; });
}

template <typename T, typename LaunchParm>
__global__ void vectorADDReverse(LaunchParm, const T* a, const T* b, T* sum, size_t count) {
  hit::forOwnIndicesReversed(count, [=](size_t i) { sum[i] = a[i] + b[i]; });
}

// out = in + rounds, computed `rounds` times over: tests use these two to keep a stream busy.
template <typename T>
__global__ void addCount(const T* in, T* out, size_t count, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    hit::forOwnIndices(count, [=](size_t i) { out[i] = in[i] + static_cast<T>(rounds); });
  }
}

template <typename T>
__global__ void addCountReverse(const T* in, T* out, int64_t count, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    hit::forOwnIndicesReversed(count, [=](size_t i) { out[i] = in[i] + static_cast<T>(rounds); });
  }
}

template <typename T>
__global__ void memsetReverse(T* out, T value, int64_t count) {
  hit::forOwnIndicesReversed(count, [=](size_t i) { out[i] = value; });
}

}  // namespace HipTest

#endif
