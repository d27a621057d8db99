// A stream keeps its flags and priority; a priority out of range becomes the nearest valid one.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

void checkStream(unsigned flags, int requested, int expected) {
  trying("flags %u and priority %d", flags, requested);
  hipStream_t stream = nullptr;
  HIPCHECK(hipStreamCreateWithPriority(&stream, flags, requested));
  unsigned reportedFlags = 99;
  int priority = 99;
  HIPCHECK(hipStreamGetFlags(stream, &reportedFlags));
  HIPCHECK(hipStreamGetPriority(stream, &priority));
  CHECK_EQ(reportedFlags, flags);
  CHECK_EQ(priority, expected);

  const DeviceArray<int> number(1, 0);
  appendDigit(number, 1, stream);
  appendDigit(number, 2, stream);
  HIPCHECK(hipStreamSynchronize(stream));
  CHECK_EQ(number.read(), 12);
  HIPCHECK(hipStreamDestroy(stream));
}

int main() {
  int least = 99;
  int greatest = 99;
  HIPCHECK(hipDeviceGetStreamPriorityRange(&least, &greatest));
  CHECK_BETWEEN(0, greatest, least);  // Lower numbers are more urgent, and 0 is the default.

  checkStream(hipStreamDefault, least, least);
  checkStream(hipStreamNonBlocking, greatest, greatest);
  checkStream(hipStreamNonBlocking, least + 5, least);
  checkStream(hipStreamDefault, greatest - 5, greatest);
  passed();
}
