// The four shuffles, within segments of every width. A lane with no source keeps its own value.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void shuffle(int width, int step, int* from, int* up, int* down, int* across) {
  const int me = threadIdx.x;
  from[me] = __shfl(me, (3 * me + step) % width, width);  // Only CUDA wraps the lane itself.
  up[me] = __shfl_up(me, step, width);
  down[me] = __shfl_down(me, step, width);
  across[me] = __shfl_xor(me, step, width);
}

int main() {
  const int lanes = attribute(hipDeviceAttributeWarpSize);
  const int threads = 3 * lanes;
  const DeviceArray<int> from(threads), up(threads), down(threads), across(threads);
  for (int width = 2; width <= lanes; width *= 2) {
    for (const int step : {0, 1, width / 2, width - 1}) {
      trying("width %d and step %d", width, step);
      shuffle<<<1, threads>>>(width, step, from, up, down, across);
      CHECK_EQ(from.read(),
               tabulate(threads, [=](int i) { return i - i % width + (3 * i + step) % width; }));
      CHECK_EQ(up.read(),
               tabulate(threads, [=](int i) { return i % width >= step ? i - step : i; }));
      CHECK_EQ(down.read(),
               tabulate(threads, [=](int i) { return i % width + step < width ? i + step : i; }));
      CHECK_EQ(across.read(), tabulate(threads, [=](int i) { return i ^ step; }));
    }
  }
  passed();
}
