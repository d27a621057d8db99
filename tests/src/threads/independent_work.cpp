// Threads that all start HIP at once allocate, launch and copy without disturbing each other.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

void work(int id) {
  const Stream own(hipStreamNonBlocking);
  const hipStream_t choices[] = {own, nullptr, hipStreamPerThread};
  hipStream_t stream = choices[id % 3];
  for (const size_t count : kAwkwardSizes) {
    const auto inputs = plus(countUp(count), 1000 * id);
    const DeviceArray<int> values(inputs);
    const Event done;
    addOnDevice<int>(values, count, id, stream);
    HIPCHECK(hipEventRecord(done, stream));
    HIPCHECK(hipEventSynchronize(done));
    CHECK_EQ(values.read(), plus(inputs, id));
  }
}

int main() {
  auto threads = tabulate(6, [](int id) { return std::thread(work, id + 1); });
  for (std::thread& thread : threads) thread.join();
  passed();
}
