// The _sync reductions give each lane of their mask the result over those lanes' values.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "teams.h"

__device__ bool available = HAS_WARP_REDUCE;

struct Answer {
  int sum, least, most;
  unsigned leastUnsigned, mostUnsigned, inAll, inAny, parity;
};

// AMD's bitwise reductions take their operands for truth values, unless optimised code gives them a
// whole warp. Elsewhere they get one bit, for which that makes no difference.
__host__ __device__ unsigned bitsOf(int value, bool wholeWarp) {
#ifndef __OPTIMIZE__
  wholeWarp = false;
#endif
  return kOnNvidia || wholeWarp ? (value & 0xFFFF) | 0x50000 : value & 1;
}

__global__ void reduce(const Player* players, Answer* answers) {
  const Player me = players[threadIdx.x];
  if (!me.team) return;
  Answer answer{};
#if HAS_WARP_REDUCE
  answer.sum = __reduce_add_sync(me.team, me.value);
  answer.least = __reduce_min_sync(me.team, me.value);
  answer.most = __reduce_max_sync(me.team, me.value);
  answer.leastUnsigned = __reduce_min_sync(me.team, static_cast<unsigned>(me.value));
  answer.mostUnsigned = __reduce_max_sync(me.team, static_cast<unsigned>(me.value));
  const unsigned bits = bitsOf(me.value, static_cast<int>(__popcll(me.team)) == warpSize);
  answer.inAll = __reduce_and_sync(me.team, bits);
  answer.inAny = __reduce_or_sync(me.team, bits);
  answer.parity = __reduce_xor_sync(me.team, bits);
#endif
  answers[threadIdx.x] = answer;
}

int main() {
  requireInKernels(available, "warp reductions");
  checkTeams(reduce, 1, [](const Seat& me, const Answer& answer) {
    const auto values = sorted(me.teamValues());
    CHECK_EQ(answer.sum, std::accumulate(values.begin(), values.end(), 0));
    CHECK_EQ(answer.least, values.front());
    CHECK_EQ(answer.most, values.back());

    const auto unsignedValues = sorted(std::vector<unsigned>(values.begin(), values.end()));
    CHECK_EQ(answer.leastUnsigned, unsignedValues.front());
    CHECK_EQ(answer.mostUnsigned, unsignedValues.back());

    unsigned inAll = ~0U, inAny = 0, parity = 0;
    for (const int value : values) {
      const unsigned bits = bitsOf(value, static_cast<int>(values.size()) == me.lanes);
      inAll &= bits;
      inAny |= bits;
      parity ^= bits;
    }
    CHECK_EQ(answer.inAll, inAll);
    CHECK_EQ(answer.inAny, inAny);
    CHECK_EQ(answer.parity, parity);
  });
  passed();
}
