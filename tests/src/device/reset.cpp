// After a reset, the program's kernels and new streams and memory work as at the start.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

int main() {
  for (int round = 1; round <= 3; ++round) {
    trying("round %d", round);
    {
      const auto inputs = randomBetween(1000, -99, 99);
      const DeviceArray<int> values(inputs);
      const Stream stream;
      addOnDevice<int>(values, values.size(), round, stream);
      CHECK_EQ(values.read(), plus(inputs, round));
    }
    HIPCHECK(hipDeviceReset());
  }
  passed();
}
