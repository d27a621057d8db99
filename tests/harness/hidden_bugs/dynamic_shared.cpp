// Overruns dynamic shared memory, which a GPU lets pass.

/* HIT_START
 * BUILD: %t %s test_common.cpp
 * TEST: %t
 * HIT_END
 */

#include "test_common.h"

__global__ void buggy(int* data) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = threadIdx.x;  // the bug
  __syncthreads();
  data[threadIdx.x] = staged[threadIdx.x / 2];
}

int main() {
  int* data = nullptr;
  HIPCHECK(hipMalloc(&data, 100 * sizeof(int)));
  buggy<<<1, 100, 99 * sizeof(int)>>>(data);
  HIPCHECK(hipDeviceSynchronize());
  passed();
}
