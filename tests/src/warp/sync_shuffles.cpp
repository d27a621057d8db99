// The _sync shuffles move values of 32 and 64 bits among the lanes of their mask.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "teams.h"

__device__ bool available = HAS_WARP_SYNC;

constexpr int kWidth = 8;
constexpr int kStep = 3;
constexpr long long kBothHalves = 0x100000001;

struct Answer {
  int fromLeader, fromSegment;
  float up;
  double down;
  long long across;
};

__global__ void shuffle(const Player* players, Answer* answers) {
  const Player me = players[threadIdx.x];
  if (!me.team) return;
  Answer answer{};
#if HAS_WARP_SYNC
  answer.fromLeader = __shfl_sync(me.team, me.value, __ffsll(me.team) - 1);
  answer.fromSegment = __shfl_sync(me.team, me.value, kStep, kWidth);
  answer.up = __shfl_up_sync(me.team, static_cast<float>(me.value), kStep, kWidth);
  answer.down = __shfl_down_sync(me.team, me.value / 3.0, kStep, kWidth);
  answer.across = __shfl_xor_sync(me.team, me.value * kBothHalves, kStep, kWidth);
#endif
  answers[threadIdx.x] = answer;
}

int main() {
  requireInKernels(available, "_sync warp functions");
  // A lane may read only from its own team, so teams are made of whole segments.
  checkTeams(shuffle, kWidth, [](const Seat& me, const Answer& answer) {
    const int place = me.lane % kWidth;
    const Player* segment = me.warp + me.lane - place;
    CHECK_EQ(answer.fromLeader, me.teamValues().front());
    CHECK_EQ(answer.fromSegment, segment[kStep].value);
    CHECK_EQ(answer.up, segment[place >= kStep ? place - kStep : place].value);
    CHECK_EQ(answer.down, segment[place + kStep < kWidth ? place + kStep : place].value / 3.0);
    CHECK_EQ(answer.across, segment[place ^ kStep].value * kBothHalves);
  });
  passed();
}
