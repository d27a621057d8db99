// Each overload and each instance of a template is a kernel of its own, however it is launched.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

template <typename T, int kValue>
__global__ void store(int* out) {
  *out = kValue * 10 + sizeof(T);
}

__global__ void overloaded(int* out, int) { *out = 1; }
__global__ void overloaded(int* out, float) { *out = 2; }

namespace inner {
__global__ void overloaded(int* out, int) { *out = 3; }
}  // namespace inner

int main() {
  const DeviceArray<int> out(7);
  overloaded<<<1, 1>>>(out + 0, 0);
  overloaded<<<1, 1>>>(out + 1, 0.0f);
  hipLaunchKernelGGL(inner::overloaded, 1, 1, 0, nullptr, out + 2, 0);
  store<char, 4><<<1, 1>>>(out + 3);
  store<double, 4><<<1, 1>>>(out + 4);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(store<char, 5>), 1, 1, 0, nullptr, out + 5);
  void (*const pointer)(int*) = store<short, 6>;
  pointer<<<1, 1>>>(out + 6);
  CHECK_EQ(out.read(), std::vector{1, 2, 3, 41, 48, 51, 62});
  passed();
}
