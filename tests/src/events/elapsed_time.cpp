// Events hold the time at which the stream reached them, and their distance is in milliseconds.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

float millisecondsBetween(hipEvent_t start, hipEvent_t stop) {
  float milliseconds = -1;
  HIPCHECK(hipEventElapsedTime(&milliseconds, start, stop));
  return milliseconds;
}

int main() {
  const Stream stream;
  const Event start, middle, stop;
  const long long hostStart = HipTest::get_time();
  HIPCHECK(hipEventRecord(start, stream));
  HIPCHECK(hipEventSynchronize(start));
  delay(stream);
  HIPCHECK(hipEventRecord(middle, stream));
  delay(stream);
  HIPCHECK(hipEventRecord(stop, stream));
  HIPCHECK(hipEventSynchronize(stop));
  const double hostMilliseconds = (HipTest::get_time() - hostStart) / 1000.0;

  // Both bounds hold however slow the machine is; the margins allow for two different clocks.
  const float whole = millisecondsBetween(start, stop);
  CHECK_BETWEEN(millisecondsBetween(start, middle), 0.9 * kDelayMilliseconds, whole);
  CHECK_BETWEEN(whole, 1.8 * kDelayMilliseconds, 1.1 * hostMilliseconds);
  CHECK_NEAR(millisecondsBetween(start, middle) + millisecondsBetween(middle, stop), whole, 1e-3);
  passed();
}
