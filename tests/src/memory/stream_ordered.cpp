// Memory allocated and freed in stream order lives for exactly the work between the two calls.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

int main() {
  if (!attribute(hipDeviceAttributeMemoryPoolsSupported)) skip("the device has no memory pools");

  const size_t count = 4097;
  const int rounds = 4;
  const Stream stream;
  const DeviceArray<int> results(rounds * count);
  delay(stream);
  for (int round = 0; round < rounds; ++round) {
    void* scratch = nullptr;
    HIPCHECK(hipMallocAsync(&scratch, count * sizeof(int), stream));
    HIPCHECK(hipMemsetAsync(scratch, 0, count * sizeof(int), stream));
    addOnDevice(static_cast<int*>(scratch), count, round + 1, stream);
    HIPCHECK(hipMemcpyAsync(results + round * count, scratch, count * sizeof(int),
                            hipMemcpyDeviceToDevice, stream));
    HIPCHECK(hipFreeAsync(scratch, stream));
  }
  CHECK_EQ(results.read(), tabulate(results.size(), [](size_t i) { return i / count + 1; }));
  passed();
}
