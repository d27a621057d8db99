// What the headers of tests hold, for sample.hip.
#pragma once

#include <hip/hip_runtime.h>

#include <vector>

template <class T>
struct Pair {
  T first, second;
  __host__ __device__ T sum() const { return first + second; }
  constexpr T product() const { return first * second; }
};

static __device__ __noinline__ float wave(float x) { return sinf(x) * x + __expf(x); }

template <class T>
__global__ void fill(T* out, T value) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

static std::vector<int> numbers(3, 1);
