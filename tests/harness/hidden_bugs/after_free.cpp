// Reads freed memory, which a GPU lets pass.

/* HIT_START
 * BUILD: %t %s test_common.cpp
 * TEST: %t
 * HIT_END
 */

#include "test_common.h"

__global__ void buggy(int* data, const int* freed) {
  data[threadIdx.x] = freed[threadIdx.x];  // the bug
}

int main() {
  int* data = nullptr;
  HIPCHECK(hipMalloc(&data, 100 * sizeof(int)));
  int* freed = nullptr;
  HIPCHECK(hipMalloc(&freed, 100 * sizeof(int)));
  HIPCHECK(hipFree(freed));
  buggy<<<1, 100>>>(data, freed);
  HIPCHECK(hipDeviceSynchronize());
  passed();
}
