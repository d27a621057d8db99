// Atomics in shared memory count a block's share, and global ones merge the blocks.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr unsigned kBins = 256;

__global__ void count(const uint8_t* values, size_t size, unsigned* totals) {
  __shared__ unsigned bins[kBins];
  for (unsigned bin = threadIdx.x; bin < kBins; bin += blockDim.x) bins[bin] = 0;
  __syncthreads();
  for (size_t i = globalIndex(); i < size; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[values[i]], 1U);
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < kBins; bin += blockDim.x)
    atomicAdd(&totals[bin], bins[bin]);
}

int main() {
  for (const size_t size : kAwkwardSizes) {
    trying("%zu values", size);
    const Bytes inputs = randomBits<uint8_t>(size);
    std::vector<unsigned> expected(kBins);
    for (const uint8_t value : inputs) ++expected[value];

    const DeviceArray<uint8_t> values(inputs);
    const DeviceArray<unsigned> totals(kBins, 0);
    count<<<13, 100>>>(values, size, totals);
    CHECK_EQ(totals.read(), expected);
  }
  passed();
}
