// The _sync votes and matches count the lanes of their mask, and no others.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "teams.h"

__device__ bool available = HAS_WARP_SYNC;

struct Answer {
  Mask active, ballot, alike, alikeWhenWide, allAlike;
  int all, any, wereAllAlike;
};

__global__ void vote(const Player* players, Answer* answers) {
  const Player me = players[threadIdx.x];
  if (!me.team) return;
  Answer answer{};
#if HAS_WARP_SYNC
  answer.active = __activemask();
  answer.ballot = __ballot_sync(me.team, me.value);
  answer.all = __all_sync(me.team, me.value);
  answer.any = __any_sync(me.team, me.value);
  answer.alike = __match_any_sync(me.team, me.value);
  answer.alikeWhenWide = __match_any_sync(me.team, me.value * (1LL << 32));
  answer.allAlike = __match_all_sync(me.team, me.value, &answer.wereAllAlike);
#endif
  answers[threadIdx.x] = answer;
}

int main() {
  requireInKernels(available, "_sync warp functions");
  checkTeams(vote, 1, [](const Seat& me, const Answer& answer) {
    const Mask inFavour = me.teammatesWhose([](int value) { return value != 0; });
    CHECK_EQ(answer.ballot, inFavour);
    CHECK_EQ(answer.all != 0, inFavour == me.team());
    CHECK_EQ(answer.any != 0, inFavour != 0);

    const Mask alike = me.teammatesWhose([&](int value) { return value == me.value(); });
    CHECK_EQ(answer.alike, alike);
    CHECK_EQ(answer.alikeWhenWide, alike);
    CHECK_EQ(answer.allAlike, alike == me.team() ? alike : 0);
    CHECK_EQ(answer.wereAllAlike != 0, alike == me.team());

    // NVIDIA's lanes may drift apart, so that some of those that play aren't active yet.
    Mask playing = 0;
    for (int other = 0; other < me.lanes; ++other) playing |= me.warp[other].team;
    CHECK_EQ(answer.active, kOnNvidia ? (answer.active & playing) | Mask{1} << me.lane : playing);
  });
  passed();
}
