// hipStreamPerThread is a different stream in each thread.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "support/gate.h"

int main() {
  const DeviceArray<int> values(100, 7);
  const PinnedArray<int> out(100);
  const Gate gate(hipStreamPerThread);
  std::thread([&] {
    HIPCHECK(hipMemcpyAsync(out, values, out.bytes(), hipMemcpyDeviceToHost, hipStreamPerThread));
    HIPCHECK(hipStreamSynchronize(hipStreamPerThread));
    CHECK_EQ(out.read(), 7);
    HIPCHECK(hipStreamQuery(hipStreamPerThread));
  }).join();
  HIPCHECK_API(hipStreamQuery(hipStreamPerThread), hipErrorNotReady);
  passed();
}
