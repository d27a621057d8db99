// A tree reduction, with a barrier inside its loop, for blocks of any size.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void sumBlocks(const int* values, size_t count, int* sums) {
  __shared__ int partial[1024];
  partial[threadIdx.x] = globalIndex() < count ? values[globalIndex()] : 0;
  for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
    __syncthreads();
    if (threadIdx.x < left / 2) partial[threadIdx.x] += partial[threadIdx.x + (left + 1) / 2];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

int main() {
  const auto inputs = randomBetween(10007, -1000, 1000);
  const DeviceArray<int> values(inputs);
  for (const unsigned threads : {1, 31, 64, 65, 256, 1000, 1024}) {
    trying("blocks of %u", threads);
    std::vector<int> expected((inputs.size() + threads - 1) / threads);
    for (size_t i = 0; i < inputs.size(); ++i) expected[i / threads] += inputs[i];
    const DeviceArray<int> sums(expected.size());
    sumBlocks<<<sums.size(), threads>>>(values, values.size(), sums);
    CHECK_EQ(sums.read(), expected);
  }
  passed();
}
