// An event is complete once the work before its latest record is, whatever comes after.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "support/gate.h"

int main() {
  const Stream stream;
  const Event before, after, unrecorded;
  HIPCHECK(hipEventRecord(before, stream));
  HIPCHECK(hipEventRecord(after, stream));
  HIPCHECK(hipEventSynchronize(after));

  Gate gate(stream);
  HIPCHECK(hipEventRecord(after, stream));
  HIPCHECK(hipEventQuery(before));
  HIPCHECK(hipEventSynchronize(before));
  HIPCHECK(hipEventQuery(unrecorded));
  HIPCHECK(hipEventSynchronize(unrecorded));
  HIPCHECK_API(hipEventQuery(after), hipErrorNotReady);
  float milliseconds = 0;
  HIPCHECK_API(hipEventElapsedTime(&milliseconds, before, after), hipErrorNotReady);

  gate.open();
  waitUntil("the event completes", [&] { return hipEventQuery(after) != hipErrorNotReady; });
  HIPCHECK(hipEventQuery(after));
  passed();
}
