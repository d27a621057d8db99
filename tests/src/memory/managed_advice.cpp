// Advice and prefetches are remembered for a range of managed memory, and never change its data.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr size_t kCount = 1 << 16;
constexpr size_t kBytes = kCount * sizeof(int);

int rangeAttribute(hipMemRangeAttribute which, const int* memory) {
  int value = 12345;
  HIPCHECK(hipMemRangeGetAttribute(&value, sizeof value, which, memory, kBytes));
  return value;
}

int main() {
  if (!attribute(hipDeviceAttributeConcurrentManagedAccess)) skip("the device can't migrate pages");

  const int device = currentDevice();
  int* managed = nullptr;
  HIPCHECK(hipMallocManaged(&managed, kBytes));
  std::iota(managed, managed + kCount, 0);

  CHECK_EQ(rangeAttribute(hipMemRangeAttributeReadMostly, managed), 0);
  HIPCHECK(hipMemAdvise(managed, kBytes, hipMemAdviseSetReadMostly, device));
  CHECK_EQ(rangeAttribute(hipMemRangeAttributeReadMostly, managed), 1);
  HIPCHECK(hipMemAdvise(managed, kBytes, hipMemAdviseUnsetReadMostly, device));
  CHECK_EQ(rangeAttribute(hipMemRangeAttributeReadMostly, managed), 0);

  for (const int place : {device, hipCpuDeviceId}) {
    trying("location %d", place);
    HIPCHECK(hipMemAdvise(managed, kBytes, hipMemAdviseSetPreferredLocation, place));
    CHECK_EQ(rangeAttribute(hipMemRangeAttributePreferredLocation, managed), place);
    addOnDevice(managed, kCount, 1);
    HIPCHECK(hipMemPrefetchAsync(managed, kBytes, place, nullptr));
    HIPCHECK(hipDeviceSynchronize());
    CHECK_EQ(rangeAttribute(hipMemRangeAttributeLastPrefetchLocation, managed), place);
  }
  CHECK_EQ(std::vector<int>(managed, managed + kCount), plus(countUp(kCount), 2));
  HIPCHECK(hipFree(managed));
  passed();
}
