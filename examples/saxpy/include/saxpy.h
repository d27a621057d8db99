#pragma once

#include <hip/hip_runtime.h>

template <typename T>
__global__ void saxpyKernel(T factor, const T* x, T* y, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) y[i] += factor * x[i];
}

// y += factor * x, for arrays on the device.
template <typename T>
hipError_t saxpy(T factor, const T* x, T* y, size_t count) {
  constexpr size_t kThreads = 256;
  if (count == 0) return hipSuccess;
  saxpyKernel<<<(count + kThreads - 1) / kThreads, kThreads>>>(factor, x, y, count);
  return hipGetLastError();
}
