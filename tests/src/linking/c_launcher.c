// The runtime API is C: this file allocates, copies and launches without any C++.
#include "test_common.h"

void runFromC(const void* kernel, int* values, unsigned count) {
  const size_t bytes = count * sizeof *values;
  const dim3 grid = {(count + 63) / 64, 1, 1};
  const dim3 block = {64, 1, 1};
  void* memory = NULL;
  void* arguments[] = {&memory, &count};

  HIPCHECK(hipMalloc(&memory, bytes));
  HIPCHECK(hipMemcpy(memory, values, bytes, hipMemcpyHostToDevice));
  HIPCHECK(hipLaunchKernel(kernel, grid, block, arguments, 0, NULL));
  HIPCHECK(hipMemcpy(values, memory, bytes, hipMemcpyDeviceToHost));
  HIPCHECK(hipFree(memory));
}
