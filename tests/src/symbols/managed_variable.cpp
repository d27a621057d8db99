// The host and kernels use a __managed__ variable by its name, starting from its initial value.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__managed__ int total = 1000;
__managed__ int terms[65];

// No atomics: the variables may lie in host memory, where those take PCIe atomics.
__global__ void sumTerms(int count) {
  for (int i = 0; i < count; ++i) total += terms[i];
}

int main() {
  if (!attribute(hipDeviceAttributeManagedMemory)) skip("the device has no managed memory");

  for (int i = 0; i < 65; ++i) terms[i] = i;
  sumTerms<<<1, 1>>>(65);
  HIPCHECK(hipDeviceSynchronize());
  CHECK_EQ(+total, 1000 + 64 * 65 / 2);

  total = -1;
  sumTerms<<<1, 1>>>(4);
  HIPCHECK(hipDeviceSynchronize());
  CHECK_EQ(+total, 5);
  passed();
}
