// With peer access, which is enabled once and in one direction, a kernel uses another's memory.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t GPUS 2
 * HIT_END
 */

#include "suite.h"

int main() {
  int possible = 0;
  HIPCHECK(hipDeviceCanAccessPeer(&possible, 1, 0));
  if (!possible) skip("device 1 can't access device 0");

  const auto inputs = randomBetween(1001, -1000, 1000);
  const DeviceArray<int> values(inputs);
  HIPCHECK(hipSetDevice(1));
  HIPCHECK_API(hipDeviceEnablePeerAccess(0, 0), hipSuccess);
  HIPCHECK_API(hipDeviceEnablePeerAccess(0, 0), hipErrorPeerAccessAlreadyEnabled);
  CHECK_REFUSED(hipDeviceEnablePeerAccess(1, 0));
  addOnDevice<int>(values, values.size(), 4);
  HIPCHECK(hipDeviceSynchronize());

  HIPCHECK(hipSetDevice(0));
  CHECK_EQ(values.read(), plus(inputs, 4));
  HIPCHECK_API(hipDeviceDisablePeerAccess(1), hipErrorPeerAccessNotEnabled);

  HIPCHECK(hipSetDevice(1));
  HIPCHECK(hipDeviceDisablePeerAccess(0));
  HIPCHECK_API(hipDeviceDisablePeerAccess(0), hipErrorPeerAccessNotEnabled);
  passed();
}
