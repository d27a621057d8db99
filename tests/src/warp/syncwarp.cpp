// __syncwarp orders the shared memory accesses of the lanes of its mask, or of the whole warp.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "teams.h"

__device__ bool available = HAS_SYNCWARP;

constexpr int kRounds = 3;

template <bool kMasked>
__device__ void meet([[maybe_unused]] Mask team) {
#if HAS_SYNCWARP
  kMasked ? __syncwarp(team) : __syncwarp();
#endif
}

// In each round, every lane takes the value of its team's next lane, and the last the first's.
template <bool kMasked>
__global__ void passAround(const Player* players, int* answers) {
  __shared__ int board[1024];
  const Player me = players[threadIdx.x];
  if (!me.team) return;
  const Mask later = me.team >> lane() >> 1 << 1 << lane();
  const unsigned next = threadIdx.x - lane() + __ffsll(later ? later : me.team) - 1;
  int value = me.value;
  for (int round = 0; round < kRounds; ++round) {
    board[threadIdx.x] = value;
    meet<kMasked>(me.team);
    value = board[next];
    meet<kMasked>(me.team);
  }
  answers[threadIdx.x] = value;
}

void checkPassed(const Seat& me, int answer) {
  const auto values = me.teamValues();
  const int rank = __builtin_popcountll(me.team() & ((Mask{1} << me.lane) - 1));
  CHECK_EQ(answer, values[(rank + kRounds) % values.size()]);
}

int main() {
  requireInKernels(available, "__syncwarp");
  checkTeams(passAround<true>, 1, checkPassed);
  checkTeams(passAround<false>, 1, checkPassed);
  passed();
}
