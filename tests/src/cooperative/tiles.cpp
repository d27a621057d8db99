// A block, and tiles of it, know their sizes and ranks, and exchange values among their own
// threads.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

constexpr unsigned kThreads = 8 * 4 * 3;

template <unsigned kSize>
__global__ void sumTiles(const int* values, int* sums, unsigned* ranks) {
  __shared__ int reversed[kThreads];
  const cg::thread_block block = cg::this_thread_block();
  const unsigned me = block.thread_rank();
  reversed[block.size() - 1 - me] = values[me];
  block.sync();

  const auto tile = cg::tiled_partition<kSize>(block);
  int sum = reversed[me];
  for (unsigned distance = kSize / 2; distance > 0; distance /= 2)
    sum += tile.shfl_down(sum, distance);
  sums[me] = tile.shfl(sum, 0);
  // In HIP 5.7's header, thread_rank() of a tile of fixed size is ambiguous.
  ranks[me] = cg::tiled_partition(block, kSize).thread_rank();
}

template <unsigned kSize>
void checkTiles() {
  trying("tiles of %u", kSize);
  const auto inputs = randomBetween(kThreads, -1000, 1000);
  const DeviceArray<int> values(inputs), sums(kThreads);
  const DeviceArray<unsigned> ranks(kThreads);
  sumTiles<kSize><<<1, dim3(8, 4, 3)>>>(values, sums, ranks);
  CHECK_EQ(ranks.read(), tabulate(kThreads, [](size_t i) { return i % kSize; }));
  CHECK_EQ(sums.read(), tabulate(kThreads, [&](int i) {
             const auto tile = inputs.rbegin() + (i - i % kSize);
             return std::accumulate(tile, tile + kSize, 0);
           }));
}

int main() {
  checkTiles<2>();
  checkTiles<8>();
  checkTiles<32>();
  passed();
}
