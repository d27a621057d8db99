// Impossible allocations, frees and copies are refused, and change nothing.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

int main() {
  const auto inputs = randomBits<uint8_t>(1000);
  const DeviceArray<uint8_t> device(inputs);
  Bytes host(inputs.size());
  void* memory = nullptr;

  HIPCHECK_API(hipMalloc(&memory, size_t{1} << 46), hipErrorOutOfMemory);
  CHECK_REFUSED(hipMalloc(&memory, SIZE_MAX / 2));
  HIPCHECK_API(hipMalloc(nullptr, 4), hipErrorInvalidValue);
  if (refusesForeignMemory()) {
    CHECK_REFUSED(hipFree(host.data()));
    CHECK_REFUSED(hipHostFree(host.data()));
  }
  if (kOnNvidia) CHECK_REFUSED(hipFree(device + 1));  // AMD frees the whole allocation.

  HIPCHECK_API(hipMemcpy(nullptr, host.data(), 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  HIPCHECK_API(hipMemcpy(host.data(), nullptr, 4, hipMemcpyDeviceToHost), hipErrorInvalidValue);
  HIPCHECK_API(hipMemset(nullptr, 0, 4), hipErrorInvalidValue);
  HIPCHECK_API(hipMemcpy2D(device, 10, host.data(), 20, 11, 2, hipMemcpyHostToDevice),
               hipErrorInvalidPitchValue);
  CHECK_EQ(device.read(), inputs);
  passed();
}
