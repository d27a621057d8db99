// The null stream waits for earlier work in every blocking stream, and they wait for its work.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

int main() {
  const Stream first, second;
  const DeviceArray<int> number(1, 0);

  delay(first);
  appendDigit(number, 1, first);
  appendDigit(number, 2, nullptr);
  delay(nullptr);
  appendDigit(number, 3, nullptr);
  appendDigit(number, 4, second);
  delay(second);
  appendDigit(number, 5, second);
  CHECK_EQ(number.read(), 12345);

  trying("hipMemset, which is work in the null stream too");
  delay(first);
  appendDigit(number, 6, first);
  HIPCHECK(hipMemset(number, 0, number.bytes()));
  appendDigit(number, 7, second);
  CHECK_EQ(number.read(), 7);

  trying("waiting for the null stream, which has no work of its own");
  const PinnedArray<int> pinned(std::vector{0});
  delay(first);
  addOnDevice<int>(pinned, 1, 8, first);
  HIPCHECK(hipStreamSynchronize(nullptr));
  CHECK_EQ(pinned.read(), 8);
  passed();
}
