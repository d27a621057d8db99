// Each side of a branch votes or shuffles among its own lanes, and all meet again after it.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "lanes.h"

__global__ void branch(const int* values, Mask* inside, Mask* after) {
  const int value = values[threadIdx.x];
  const Mask odd = ballotAmong(kAllLanes, value % 2 == 1);
  if (value % 2 == 1) {
    inside[threadIdx.x] = ballotAmong(odd, value > 30);
  } else {
    const int leader = __ffsll(~odd) - 1;
    inside[threadIdx.x] = shuffleAmong(~odd, value, leader);
  }
  after[threadIdx.x] = ballotAmong(kAllLanes, value > 50);
}

int main() {
  const size_t lanes = attribute(hipDeviceAttributeWarpSize);
  const auto values = randomBetween(4 * lanes, 0, 100);
  const DeviceArray<int> in(values);
  const DeviceArray<Mask> inside(in.size()), after(in.size());
  branch<<<1, in.size()>>>(in, inside, after);

  CHECK_EQ(inside.read(), tabulate(in.size(), [&](size_t i) -> Mask {
             if (values[i] % 2 == 1)
               return lanesWhere(i, [&](size_t j) { return values[j] % 2 == 1 && values[j] > 30; });
             return *std::find_if(&values[i - i % lanes], &values[i],
                                  [](int value) { return value % 2 == 0; });
           }));
  CHECK_EQ(after.read(), tabulate(in.size(), [&](size_t i) {
             return lanesWhere(i, [&](size_t j) { return values[j] > 50; });
           }));
  passed();
}
