// A prefix sum in dynamic shared memory, whose threads keep values across barriers in a helper.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__device__ __noinline__ int fromBelow(int* exchange, int mine, unsigned distance) {
  exchange[threadIdx.x] = mine;
  __syncthreads();
  const int theirs = threadIdx.x >= distance ? exchange[threadIdx.x - distance] : 0;
  __syncthreads();
  return theirs;
}

__global__ void scanBlocks(int* values) {
  extern __shared__ int exchange[];
  int sum = values[globalIndex()];
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    sum += fromBelow(exchange, sum, distance);
  }
  values[globalIndex()] = sum;
}

int main() {
  const unsigned blocks = 9;
  for (const unsigned threads : {2, 63, 129, 777}) {
    trying("blocks of %u", threads);
    auto expected = randomBetween(blocks * threads, -1000, 1000);
    const DeviceArray<int> values(expected);
    for (size_t i = 0; i < expected.size(); ++i) {
      if (i % threads > 0) expected[i] += expected[i - 1];
    }
    scanBlocks<<<blocks, threads, threads * sizeof(int)>>>(values);
    CHECK_EQ(values.read(), expected);
  }
  passed();
}
