// Streams that wait for events.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

// Streams hand work to one another through events, which may be destroyed while still awaited.
void checkRelay() {
  const Stream a(hipStreamNonBlocking), b(hipStreamNonBlocking), c;
  const hipStream_t route[] = {a, b, c, a, nullptr, b};
  const DeviceArray<int> number(1, 0);
  for (size_t leg = 0; leg + 1 < std::size(route); ++leg) {
    const Event handover(hipEventDisableTiming);
    if (leg % 2 == 0) delay(route[leg]);
    appendDigit(number, leg + 1, route[leg]);
    HIPCHECK(hipEventRecord(handover, route[leg]));
    HIPCHECK(hipStreamWaitEvent(route[leg + 1], handover, 0));
  }
  appendDigit(number, 6, b);
  HIPCHECK(hipStreamSynchronize(b));
  CHECK_EQ(number.read(), 123456);
}

// A stream waits for what the event stood for at the time of the call, not for a later record.
void checkRecordAgain() {
  const Stream producer, consumer, other;
  const Event event;
  const DeviceArray<int> number(1, 0);

  trying("a later record that completes sooner");
  delay(producer);
  appendDigit(number, 1, producer);
  HIPCHECK(hipEventRecord(event, producer));
  delay(consumer);
  HIPCHECK(hipStreamWaitEvent(consumer, event, 0));
  HIPCHECK(hipEventRecord(event, other));
  appendDigit(number, 2, consumer);
  CHECK_EQ(number.read(), 12);

  trying("a later record that completes later");
  delay(consumer);
  HIPCHECK(hipStreamWaitEvent(consumer, event, 0));
  HIPCHECK(hipEventRecord(event, consumer));  // Waiting for this one would be a deadlock.
  appendDigit(number, 3, consumer);
  CHECK_EQ(number.read(), 123);
}

int main() {
  checkRelay();
  checkRecordAgain();
  passed();
}
