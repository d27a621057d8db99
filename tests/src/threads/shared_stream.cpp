// Threads that launch into one stream keep their own arguments and order, and never run at once.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr unsigned kThreads = 4;
constexpr unsigned kSteps = 300;

__global__ void step(unsigned* launches, unsigned* state, unsigned input) {
  if (globalIndex() + 1 < gridDim.x * blockDim.x) return;
  ++*launches;
  *state = *state * 31 + input + gridDim.x;
}

int main() {
  const Stream stream;
  const DeviceArray<unsigned> launches(1, 0), states(kThreads, 0);
  auto threads = tabulate(kThreads, [&](unsigned id) {
    return std::thread([&, id] {
      for (unsigned i = 0; i < kSteps; ++i)
        step<<<id + 1, 1, 0, stream>>>(launches, states + id, i);
    });
  });
  for (std::thread& thread : threads) thread.join();

  CHECK_EQ(launches.read(), kThreads * kSteps);
  CHECK_EQ(states.read(), tabulate(kThreads, [](unsigned id) {
             unsigned state = 0;
             for (unsigned i = 0; i < kSteps; ++i) state = state * 31 + i + id + 1;
             return state;
           }));
  passed();
}
