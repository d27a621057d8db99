// Lanes leave a loop, or the kernel, at different times. Only those still there vote.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "lanes.h"

constexpr int kMostTurns = 6;

__global__ void loop(const int* allTurns, Mask* history, Mask* after) {
  const int turns = allTurns[threadIdx.x];
  const Mask staying = ballotAmong(kAllLanes, turns > 0);
  if (turns == 0) return;

  Mask looping = staying;
  for (int turn = 0; turn < turns; ++turn) {
    history[threadIdx.x * kMostTurns + turn] = ballotAmong(looping, true);
    looping = ballotAmong(looping, turn + 1 < turns);
  }
  after[threadIdx.x] = ballotAmong(staying, true);
}

int main() {
  const size_t threads = 3 * attribute(hipDeviceAttributeWarpSize);
  const auto turns = randomBetween(threads, 0, kMostTurns + 1);
  const DeviceArray<int> in(turns);
  const DeviceArray<Mask> history(threads * kMostTurns, 0), after(threads, 0);
  loop<<<1, threads>>>(in, history, after);

  const auto votersAt = [&](size_t i, int turn) {
    return turns[i] > turn ? lanesWhere(i, [&](size_t j) { return turns[j] > turn; }) : 0;
  };
  CHECK_EQ(history.read(), tabulate(history.size(), [&](size_t i) {
             return votersAt(i / kMostTurns, i % kMostTurns);
           }));
  CHECK_EQ(after.read(), tabulate(threads, [&](size_t i) { return votersAt(i, 0); }));
  passed();
}
