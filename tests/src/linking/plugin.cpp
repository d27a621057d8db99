// The library that shared_library.cpp loads.
#include <hip/hip_runtime.h>

__device__ int factor = 7;

__global__ void scale(int* values) { values[threadIdx.x] *= factor; }

extern "C" hipError_t scaleInPlugin(int* values, unsigned count) {
  scale<<<1, count>>>(values);
  return hipDeviceSynchronize();
}
