// Contexts form a stack, and work runs in the one on top.
// AMD deprecates contexts, but still offers them.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

hipCtx_t currentContext() {
  hipCtx_t context = nullptr;
  HIPCHECK(hipCtxGetCurrent(&context));
  return context;
}

void checkWorkRuns(hipDevice_t expectedDevice) {
  hipDevice_t device = -1;
  HIPCHECK(hipCtxGetDevice(&device));
  CHECK_EQ(device, expectedDevice);
  const DeviceArray<int> values(100, 1);
  addOnDevice<int>(values, values.size(), 2);
  CHECK_EQ(values.read(), 3);
}

int main() {
  hipDevice_t device = -1;
  HIPCHECK(hipInit(0));
  HIPCHECK(hipDeviceGet(&device, 0));

  hipCtx_t primary = nullptr;
  HIPCHECK(hipDevicePrimaryCtxRetain(&primary, device));
  HIPCHECK(hipCtxPushCurrent(primary));
  CHECK_EQ(currentContext(), primary);
  checkWorkRuns(device);

  // On AMD this is the primary context again, so we don't ask that the two differ.
  hipCtx_t created = nullptr;
  HIPCHECK(hipCtxCreate(&created, 0, device));
  CHECK_EQ(currentContext(), created);
  checkWorkRuns(device);

  hipCtx_t popped = nullptr;
  HIPCHECK(hipCtxPopCurrent(&popped));
  CHECK_EQ(popped, created);
  CHECK_EQ(currentContext(), primary);
  checkWorkRuns(device);
  HIPCHECK(hipCtxDestroy(created));
  HIPCHECK(hipDevicePrimaryCtxRelease(device));
  passed();
}
