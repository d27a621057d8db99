// A kernel's attributes show its static shared memory and its launch bounds, which are enforced.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void __launch_bounds__(128) rotate(int* values) {
  __shared__ int staged[128];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[(threadIdx.x + 1) % blockDim.x];
}

__global__ void clear(int* values) { values[threadIdx.x] = 0; }

int main() {
  hipFuncAttributes attributes{};
  HIPCHECK(hipFuncGetAttributes(&attributes, reinterpret_cast<const void*>(rotate)));
  CHECK_EQ(attributes.sharedSizeBytes, 128 * sizeof(int));
  CHECK_EQ(attributes.maxThreadsPerBlock, 128);
  HIPCHECK(hipFuncGetAttributes(&attributes, reinterpret_cast<const void*>(clear)));
  CHECK_EQ(attributes.sharedSizeBytes, 0);
  CHECK_EQ(attributes.maxThreadsPerBlock, deviceProperties().maxThreadsPerBlock);

  const DeviceArray<int> values(countUp(128));
  rotate<<<1, 256>>>(values);
  CHECK_REFUSED(hipGetLastError());
  rotate<<<1, 128>>>(values);
  CHECK_EQ(values.read(), tabulate(128, [](size_t i) { return (i + 1) % 128; }));
  passed();
}
