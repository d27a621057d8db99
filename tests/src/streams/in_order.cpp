// Each of several streams runs its own long queue in order, however the queues are interleaved.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void mix(unsigned* state, unsigned input) { *state = *state * 31 + input; }

int main() {
  const size_t count = 5;
  const std::vector<Stream> streams(count);
  std::vector<unsigned> expected(count, 1);
  const DeviceArray<unsigned> states(expected);
  for (unsigned step = 0; step < 1000; ++step) {
    const size_t which = nextRandom() % count;
    mix<<<1, 1, 0, streams[which]>>>(states + which, step);
    expected[which] = expected[which] * 31 + step;
  }
  CHECK_EQ(states.read(), expected);
  passed();
}
