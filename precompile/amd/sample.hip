// A compiler gets precompiled headers only if they leave the code of this file as it is.
#include "sample.h"

__constant__ float scale;
__device__ int counter;
static __device__ int used_by_host_only;

__global__ void mix(float4* values, Pair<float> pair) {
  __shared__ float tile[64];
  tile[threadIdx.x] = wave(values[threadIdx.x].x) * scale + pair.sum() + pair.product();
  __syncthreads();
  const float other = __shfl_down(tile[63 - threadIdx.x], 1) * warpSize;
  values[threadIdx.x] += make_float4(other, sqrtf(other), fmaf(other, scale, 1), __LINE__);
  if (atomicAdd(&counter, 1) == 0) printf("%s\n", __FILE__);
}

int main() {
  float4* values = nullptr;
  if (hipMalloc(&values, 64 * sizeof *values) != hipSuccess) return 1;
  fill<<<1, 64>>>(values, make_float4(1, 2, 3, 4));
  hipLaunchKernelGGL(mix, 1, 64, 0, nullptr, values, Pair<float>{1, 2});
  return hipMemcpyToSymbol(HIP_SYMBOL(used_by_host_only), numbers.data(), sizeof(int));
}
