// Lacks a __syncthreads, which a GPU lets pass.

/* HIT_START
 * BUILD: %t %s test_common.cpp
 * TEST: %t
 * HIT_END
 */

#include "test_common.h"

__global__ void buggy(int* data) {
  __shared__ int staged[100];
  staged[threadIdx.x] = threadIdx.x;
  data[threadIdx.x] = staged[99 - threadIdx.x];  // the bug
}

int main() {
  int* data = nullptr;
  HIPCHECK(hipMalloc(&data, 100 * sizeof(int)));
  buggy<<<1, 100>>>(data);
  HIPCHECK(hipDeviceSynchronize());
  passed();
}
