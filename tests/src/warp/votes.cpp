// Warps are consecutive threads, x first. The last may be partial: only its real lanes vote.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

using Mask = unsigned long long;

__global__ void vote(const int* votes, Mask* ballots, int* alls, int* anys) {
  const unsigned i = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  ballots[i] = __ballot(votes[i]);
  alls[i] = __all(votes[i]) != 0;
  anys[i] = __any(votes[i]) != 0;
}

void checkVotes(dim3 block, const std::vector<int>& votes) {
  const size_t lanes = attribute(hipDeviceAttributeWarpSize);
  const size_t count = votes.size();
  std::vector<Mask> inFavour(count), present(count);
  for (size_t i = 0; i < count; ++i) {
    present[i / lanes] |= Mask{1} << i % lanes;
    if (votes[i]) inFavour[i / lanes] |= Mask{1} << i % lanes;
  }

  const DeviceArray<int> deviceVotes(votes), alls(count), anys(count);
  const DeviceArray<Mask> ballots(count);
  vote<<<1, block>>>(deviceVotes, ballots, alls, anys);
  CHECK_EQ(ballots.read(), tabulate(count, [&](size_t i) { return inFavour[i / lanes]; }));
  CHECK_EQ(alls.read(), tabulate(count, [&](size_t i) {
             return inFavour[i / lanes] == present[i / lanes] ? 1 : 0;
           }));
  CHECK_EQ(anys.read(),
           tabulate(count, [&](size_t i) { return inFavour[i / lanes] != 0 ? 1 : 0; }));
}

int main() {
  for (const dim3 block : {dim3(1), dim3(128), dim3(70), dim3(5, 7, 3)}) {
    trying("a block of %u x %u x %u", block.x, block.y, block.z);
    const size_t count = block.x * block.y * block.z;
    checkVotes(block, randomBetween(count, 0, 3));
    checkVotes(block, std::vector<int>(count, -2));
    checkVotes(block, tabulate(count, [](size_t i) { return i == 63 ? 4 : 0; }));
    checkVotes(block, tabulate(count, [](size_t i) { return i == 63 ? 0 : 4; }));
  }
  passed();
}
