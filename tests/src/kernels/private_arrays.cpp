// Each thread's own array survives a barrier, and one pointer may lead to any kind of memory.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr unsigned kThreads = 130;
constexpr unsigned kLength = 300;

__device__ __noinline__ unsigned sumOf(const unsigned* values, unsigned count) {
  unsigned sum = 0;
  for (unsigned i = 0; i < count; ++i) sum += values[i];
  return sum;
}

__global__ void sumSomewhere(const unsigned* global, unsigned* sums) {
  __shared__ unsigned shared[kThreads];
  unsigned own[kLength];
  const unsigned me = threadIdx.x;
  for (unsigned i = 0; i < kLength; ++i) own[(i + me) % kLength] = me;
  shared[me] = 1000;
  __syncthreads();
  const unsigned* places[] = {own, shared, global};
  sums[globalIndex()] = sumOf(places[me % 3], me);
}

int main() {
  const DeviceArray<unsigned> global(kThreads, 7), sums(3 * kThreads);
  sumSomewhere<<<3, kThreads>>>(global, sums);
  CHECK_EQ(sums.read(), tabulate(sums.size(), [](size_t i) {
             const size_t me = i % kThreads;
             const size_t elements[] = {me, 1000, 7};
             return me * elements[me % 3];
           }));
  passed();
}
