// Questions about devices that don't exist, or about times that weren't taken, are refused.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

int main() {
  int count = 0;
  HIPCHECK(hipGetDeviceCount(&count));
  for (const int absent : {-1, count}) {
    trying("device %d", absent);
    int value = 0;
    hipDeviceProp_t properties{};
    HIPCHECK_API(hipSetDevice(absent), hipErrorInvalidDevice);
    HIPCHECK_API(hipGetDeviceProperties(&properties, absent), hipErrorInvalidDevice);
    HIPCHECK_API(hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, absent),
                 hipErrorInvalidDevice);
    CHECK_EQ(currentDevice(), 0);
  }

  trying("events");
  const Event timed, unrecorded, untimed(hipEventDisableTiming);
  HIPCHECK(hipEventRecord(timed, nullptr));
  HIPCHECK(hipEventRecord(untimed, nullptr));
  HIPCHECK(hipDeviceSynchronize());
  float milliseconds = 0;
  HIPCHECK_API(hipEventElapsedTime(&milliseconds, timed, unrecorded), hipErrorInvalidHandle);
  HIPCHECK_API(hipEventElapsedTime(&milliseconds, timed, untimed), hipErrorInvalidHandle);
  passed();
}
