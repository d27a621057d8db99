// The second half of device_code.cpp.
#include <hip/hip_runtime.h>

__device__ int calls = 0;

__device__ int triple(int x) {
  atomicAdd(&calls, 1);
  return 3 * x;
}
