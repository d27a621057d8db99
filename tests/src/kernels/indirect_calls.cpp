// Recursion and calls through function pointers, with each thread on a path of its own.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int cube(int n) { return n * n * n; }

using Function = int (*)(int);
__device__ Function functions[] = {fibonacci, cube};

__global__ void dispatch(int* results) {
  const int i = globalIndex();
  results[i] = functions[i % 2](i / 2 % 9);
}

int main() {
  const DeviceArray<int> results(200);
  dispatch<<<2, 100>>>(results);
  checkHostCallingLaunch(hipGetLastError());
  CHECK_EQ(results.read(), tabulate(results.size(), [](int i) {
             const int sequence[] = {0, 1, 1, 2, 3, 5, 8, 13, 21};
             const int n = i / 2 % 9;
             return i % 2 == 0 ? sequence[n] : n * n * n;
           }));
  passed();
}
