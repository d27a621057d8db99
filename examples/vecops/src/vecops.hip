#include "vecops.h"

#ifndef __NVCC__
#include <hip/hip_runtime.h>
#endif

namespace vecops {
namespace {

constexpr unsigned kThreads = 256;

unsigned blocksFor(std::size_t count) { return (count + kThreads - 1) / kThreads; }

__device__ std::size_t position() { return std::size_t{blockIdx.x} * kThreads + threadIdx.x; }

__global__ void saxpyKernel(float factor, const float* x, float* y, std::size_t count) {
  const std::size_t i = position();
  if (i < count) y[i] += factor * x[i];
}

__global__ void sumKernel(const int* values, std::size_t count, int* total) {
  __shared__ int parts[kThreads];
  const std::size_t i = position();
  parts[threadIdx.x] = i < count ? values[i] : 0;
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, parts[0]);
}

}  // namespace

void saxpy(float factor, const float* x, float* y, std::size_t count) {
  if (count > 0) saxpyKernel<<<blocksFor(count), kThreads>>>(factor, x, y, count);
}

void sum(const int* values, std::size_t count, int* total) {
  if (count > 0) sumKernel<<<blocksFor(count), kThreads>>>(values, count, total);
}

}  // namespace vecops
