// Writes one element past an allocation, which a GPU lets pass.

/* HIT_START
 * BUILD: %t %s test_common.cpp
 * TEST: %t
 * HIT_END
 */

#include "test_common.h"

__global__ void buggy(int* data, unsigned count) {
  if (threadIdx.x <= count) data[threadIdx.x] = 1;  // the bug
}

int main() {
  int* data = nullptr;
  HIPCHECK(hipMalloc(&data, 100 * sizeof(int)));
  buggy<<<1, 128>>>(data, 100);
  HIPCHECK(hipDeviceSynchronize());
  passed();
}
