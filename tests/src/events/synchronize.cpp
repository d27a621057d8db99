// Waiting for an event makes the work before it visible to the host, whichever flags it has.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

int main() {
  const Stream stream(hipStreamNonBlocking);
  const PinnedArray<int> values(std::vector<int>(257, 0), hipHostMallocCoherent);
  int total = 0;
  for (const unsigned flags : {hipEventDefault, hipEventBlockingSync, hipEventDisableTiming}) {
    trying("flags %#x", flags);
    const Event event(flags);
    for (int use = 0; use < 2; ++use) {
      delay(stream);
      addOnDevice<int>(values, 257, 1, stream);
      HIPCHECK(hipEventRecord(event, stream));
      HIPCHECK(hipEventSynchronize(event));
      CHECK_EQ(values.read(), ++total);
    }
  }
  passed();
}
