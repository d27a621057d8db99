// With a fence before it signs off, each block's result is visible to whichever finishes last.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void sumSquares(volatile unsigned* squares, unsigned* finished, unsigned* total) {
  squares[blockIdx.x] = blockIdx.x * blockIdx.x;
  __threadfence();
  if (atomicAdd(finished, 1U) + 1 < gridDim.x) return;
  __threadfence();
  for (unsigned block = 0; block < gridDim.x; ++block) *total += squares[block];
}

int main() {
  for (const unsigned blocks : {1, 2, 257, 1001}) {
    trying("%u blocks", blocks);
    const DeviceArray<unsigned> squares(blocks), finished(1, 0), total(1, 0);
    sumSquares<<<blocks, 1>>>(squares, finished, total);
    CHECK_EQ(total.read(), (blocks - 1) * blocks * (2 * blocks - 1) / 6);
  }
  passed();
}
