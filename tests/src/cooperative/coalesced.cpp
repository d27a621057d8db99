// The threads that took a branch share one atomic. However they are grouped, tickets are unique.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include <hip/hip_cooperative_groups.h>

__global__ void drawTickets(const int* wanted, unsigned* next, unsigned* tickets) {
  if (!wanted[globalIndex()]) return;
  const auto group = cooperative_groups::coalesced_threads();
  unsigned first = 0;
  if (group.thread_rank() == 0) first = atomicAdd(next, group.size());
  tickets[globalIndex()] = group.shfl(first, 0) + group.thread_rank();
}

int main() {
  const unsigned blocks = 5;
  const unsigned threads = 150;
  const auto wanted = randomBetween(blocks * threads, 0, 2);
  const DeviceArray<int> deviceWanted(wanted);
  const DeviceArray<unsigned> next(1, 1), tickets(wanted.size(), 0);
  drawTickets<<<blocks, threads>>>(deviceWanted, next, tickets);

  unsigned drawn = 0;
  const auto expected = mapOnHost(wanted, [&](int wants) { return wants ? ++drawn : 0; });
  CHECK_EQ(next.read(), drawn + 1);
  CHECK_EQ(sorted(tickets.read()), sorted(expected));
  passed();
}
