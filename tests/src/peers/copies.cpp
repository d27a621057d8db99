// Memory belongs to the device that allocated it, and peer copies carry data there and back.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t GPUS 2
 * HIT_END
 */

#include "suite.h"

int ownerOf(const void* memory) {
  hipPointerAttribute_t attributes{};
  HIPCHECK(hipPointerGetAttributes(&attributes, memory));
  return attributes.device;
}

int main() {
  for (const size_t count : {1, 257, 65537}) {
    trying("%zu elements", count);
    const auto inputs = randomBetween(count, -1000, 1000);
    HIPCHECK(hipSetDevice(1));
    const DeviceArray<int> away(count);
    const Stream stream(hipStreamNonBlocking);
    HIPCHECK(hipSetDevice(0));
    const DeviceArray<int> home(inputs);
    delay(nullptr);
    addOnDevice<int>(home, count, 100);
    HIPCHECK(hipMemcpyPeer(away, 1, home, 0, home.bytes()));  // AMD waits only for this device.
    CHECK_EQ(away.read(), plus(inputs, 100));

    HIPCHECK(hipSetDevice(1));
    CHECK_EQ(ownerOf(home), 0);
    CHECK_EQ(ownerOf(away), 1);
    delay(stream);
    addOnDevice<int>(away, count, 9, stream);
    HIPCHECK(hipMemcpyPeerAsync(home, 0, away, 1, home.bytes(), stream));
    HIPCHECK(hipStreamSynchronize(stream));
    CHECK_EQ(home.read(), plus(inputs, 109));
  }
  passed();
}
