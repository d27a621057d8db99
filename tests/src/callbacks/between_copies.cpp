// A callback sees the work before it, and the work after it waits and sees what it did.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr size_t kCount = 4097;

void slowlyDouble(hipStream_t, hipError_t, void* data) {
  std::this_thread::sleep_for(std::chrono::milliseconds(kDelayMilliseconds));
  for (size_t i = 0; i < kCount; ++i) static_cast<int*>(data)[i] *= 2;
}

int main() {
  const Stream created;
  for (hipStream_t stream : {created.get(), hipStream_t{}}) {
    trying("stream %s", show(stream).c_str());
    const auto inputs = randomBetween(kCount, -1000, 1000);
    const DeviceArray<int> device(inputs);
    const PinnedArray<int> host(kCount);
    addOnDevice<int>(device, kCount, 1, stream);
    HIPCHECK(hipMemcpyAsync(host, device, host.bytes(), hipMemcpyDeviceToHost, stream));
    HIPCHECK(hipStreamAddCallback(stream, slowlyDouble, host, 0));
    HIPCHECK(hipMemcpyAsync(device, host, host.bytes(), hipMemcpyHostToDevice, stream));
    addOnDevice<int>(device, kCount, 5, stream);
    CHECK_EQ(device.read(), mapOnHost(inputs, [](int x) { return (x + 1) * 2 + 5; }));
  }
  passed();
}
