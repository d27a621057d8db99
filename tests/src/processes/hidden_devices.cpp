// A process whose device mask names no valid device sees none; its parent still does.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "child.h"

int main() {
  awaitSuccess(startChild([] {
    // Each platform reads the one that it knows.
    setenv("HIP_VISIBLE_DEVICES", "-1", 1);
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    int count = 0;
    void* memory = nullptr;
    HIPCHECK_API(hipGetDeviceCount(&count), hipErrorNoDevice);
    CHECK_REFUSED(hipMalloc(&memory, 4));
  }));

  const DeviceArray<int> number(1, 4);
  appendDigit(number, 2, nullptr);
  CHECK_EQ(number.read(), 42);
  passed();
}
