// All blocks of a cooperative launch meet at each grid barrier. A grid too large for that is
// refused.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include <hip/hip_cooperative_groups.h>

constexpr unsigned kThreads = 96;
constexpr unsigned kRounds = 5;

// Each round moves every value one block and one thread down, and adds the round's number.
__global__ void rotate(unsigned* values) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (unsigned round = 1; round <= kRounds; ++round) {
    const unsigned incoming = values[(grid.thread_rank() + kThreads + 1) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = incoming + round;
    grid.sync();
  }
}

hipError_t launch(unsigned blocks, unsigned* values) {
  void* arguments[] = {&values};
  return hipLaunchCooperativeKernel(reinterpret_cast<const void*>(rotate), blocks, kThreads,
                                    arguments, 0, nullptr);
}

int main() {
  if (!attribute(hipDeviceAttributeCooperativeLaunch)) skip("the device has no cooperative launch");

  int perUnit = 0;
  HIPCHECK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&perUnit, rotate, kThreads, 0));
  const unsigned mostBlocks = perUnit * attribute(hipDeviceAttributeMultiprocessorCount);
  for (const unsigned blocks : {1U, std::min(mostBlocks, 67U)}) {
    trying("%u blocks", blocks);
    const size_t count = blocks * kThreads;
    const DeviceArray<unsigned> values(countUp<unsigned>(count));
    HIPCHECK(launch(blocks, values));
    CHECK_EQ(values.read(), tabulate(count, [=](size_t i) {
               return (i + kRounds * (kThreads + 1)) % count + kRounds * (kRounds + 1) / 2;
             }));
  }
  HIPCHECK_API(launch(4 * mostBlocks, nullptr), hipErrorCooperativeLaunchTooLarge);
  passed();
}
