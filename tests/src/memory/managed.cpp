// The host, kernels, copies and fills take turns on managed memory.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

int main() {
  if (!attribute(hipDeviceAttributeManagedMemory)) skip("the device has no managed memory");

  for (const size_t count : kAwkwardSizes) {
    trying("%zu elements", count);
    const auto inputs = randomBetween(count, -1000, 1000);
    int* managed = nullptr;
    HIPCHECK(hipMallocManaged(&managed, count * sizeof(int)));
    std::copy(inputs.begin(), inputs.end(), managed);
    addOnDevice(managed, count, 3);
    HIPCHECK(hipDeviceSynchronize());
    CHECK_EQ(std::vector<int>(managed, managed + count), plus(inputs, 3));

    for (size_t i = 0; i < count; ++i) managed[i] += 40;
    const DeviceArray<int> copy(count);
    HIPCHECK(hipMemcpy(copy, managed, copy.bytes(), hipMemcpyDefault));
    HIPCHECK(hipMemset(managed, 0, copy.bytes()));
    HIPCHECK(hipDeviceSynchronize());
    CHECK_EQ(copy.read(), plus(inputs, 43));
    CHECK_EQ(std::vector<int>(managed, managed + count), 0);
    HIPCHECK(hipFree(managed));
  }
  passed();
}
