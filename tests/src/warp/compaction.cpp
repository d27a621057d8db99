// Stream compaction, in which ballots, a shuffle and one atomic per warp give each lane its place.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "lanes.h"

__global__ void keepPositive(const int* values, size_t count, int* kept, int* keptCount) {
  const int value = globalIndex() < count ? values[globalIndex()] : 0;
  const Mask keepers = ballotAmong(kAllLanes, value > 0);
  int start = 0;
  if (lane() == 0) start = atomicAdd(keptCount, __popcll(keepers));
  start = shuffleAmong(kAllLanes, start, 0);
  if (value > 0) kept[start + __popcll(keepers & ((Mask{1} << lane()) - 1))] = value;
}

int main() {
  for (const size_t count : kAwkwardSizes) {
    trying("%zu values", count);
    const auto inputs = randomBetween(count, -1000000, 1000000);
    const auto expected = mapOnHost(inputs, [](int x) { return std::max(x, 0); });
    const DeviceArray<int> values(inputs), kept(count, 0), keptCount(1, 0);
    keepPositive<<<blocksFor(count), kBlockSize>>>(values, count, kept, keptCount);
    CHECK_EQ(keptCount.read(), count - std::count(expected.begin(), expected.end(), 0));
    CHECK_EQ(sorted(kept.read()), sorted(expected));
  }
  passed();
}
