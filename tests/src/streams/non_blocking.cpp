// A non-blocking stream and the null stream never wait for each other.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "support/gate.h"

void checkOvertakes(hipStream_t running, hipStream_t held) {
  const auto inputs = randomBits<int>(100);
  const DeviceArray<int> device(inputs);
  const PinnedArray<int> host(inputs.size());

  const Gate gate(held);
  HIPCHECK(hipMemcpyAsync(host, device, host.bytes(), hipMemcpyDeviceToHost, running));
  HIPCHECK(hipStreamSynchronize(running));
  CHECK_EQ(host.read(), inputs);
  HIPCHECK_API(hipStreamQuery(held), hipErrorNotReady);
}

int main() {
  const Stream stream(hipStreamNonBlocking);
  trying("the null stream held up");
  checkOvertakes(stream, nullptr);
  trying("the non-blocking stream held up");
  checkOvertakes(nullptr, stream);
  passed();
}
