// Free memory falls by the size of an allocation, and comes back.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t EXCLUSIVE
 * HIT_END
 */

#include "suite.h"

size_t freeBytes() {
  size_t available = 0;
  size_t total = 0;
  HIPCHECK(hipMemGetInfo(&available, &total));
  CHECK_BETWEEN(available, 1, total);
  CHECK_EQ(total, deviceProperties().totalGlobalMem);
  return available;
}

int main() {
  const size_t bytes = size_t{128} << 20;
  const size_t bookkeeping = size_t{16} << 20;
  const DeviceArray<int> warmUp(1);  // A runtime takes memory for its queues when first used.
  const size_t before = freeBytes();
  void* memory = nullptr;
  HIPCHECK(hipMalloc(&memory, bytes));
  CHECK_BETWEEN(freeBytes(), before - bytes - bookkeeping, before - bytes + bookkeeping);
  HIPCHECK(hipFree(memory));
  CHECK_BETWEEN(freeBytes(), before - bookkeeping, before + bookkeeping);
  passed();
}
