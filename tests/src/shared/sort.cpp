// An odd-even sort that stops when a block is in order, so each block passes its own number of
// barriers.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr unsigned kThreads = 50;
constexpr unsigned kKeys = 2 * kThreads;

__device__ bool order(int* keys, unsigned i) {
  if (i + 1 >= kKeys || keys[i] <= keys[i + 1]) return false;
  const int larger = keys[i];
  keys[i] = keys[i + 1];
  keys[i + 1] = larger;
  return true;
}

// The keys stay in global memory, which a barrier must order just as it does shared memory.
__global__ void sortBlocks(int* allKeys) {
  int* keys = allKeys + blockIdx.x * kKeys;
  bool swapped = false;
  do {
    swapped = order(keys, 2 * threadIdx.x);
    __syncthreads();
    swapped |= order(keys, 2 * threadIdx.x + 1);
  } while (__syncthreads_or(swapped));
}

int main() {
  const unsigned blocks = 7;
  auto expected = randomBits<int>(blocks * kKeys);
  std::sort(expected.begin(), expected.begin() + kKeys);
  const DeviceArray<int> keys(expected);
  sortBlocks<<<blocks, kThreads>>>(keys);
  for (auto block = expected.begin(); block != expected.end(); block += kKeys)
    std::sort(block, block + kKeys);
  CHECK_EQ(keys.read(), expected);
  passed();
}
