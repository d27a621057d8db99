// A kernel uses a function and a variable that were compiled separately.

/* HIT_START
 * BUILD: %t %s device_code_other.cpp HIPCC_OPTIONS -std=c++17 \
 *   CLANG_OPTIONS -fgpu-rdc NVCC_OPTIONS -rdc=true
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

extern __device__ int calls;
__device__ int triple(int x);

struct Triple {
  __device__ int operator()(int x) const { return triple(x); }
};

__global__ void readCalls(int* out) { *out = calls; }

int main() {
  const auto inputs = randomBetween(777, -1000, 1000);
  CHECK_EQ(mapOnDevice<int>(inputs, Triple{}), mapOnHost(inputs, [](int x) { return 3 * x; }));

  const DeviceArray<int> count(1);
  readCalls<<<1, 1>>>(count);
  CHECK_EQ(count.read(), inputs.size());
  passed();
}
