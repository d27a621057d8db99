// The driver-style copies, which have their direction in their names, at once and in a stream.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

int main() {
  const Stream stream;
  for (const size_t count : {1, 257, 65537}) {
    trying("%zu elements", count);
    auto inputs = randomBetween(count, -1000, 1000);
    const DeviceArray<int> first(count), second(count);
    const PinnedArray<int> host(count);
    const size_t bytes = host.bytes();

    HIPCHECK(hipMemcpyHtoD(asDeviceptr(first), inputs.data(), bytes));
    HIPCHECK(hipMemcpyDtoD(asDeviceptr(second), asDeviceptr(first), bytes));
    addOnDevice<int>(second, count, 1);
    HIPCHECK(hipMemcpyDtoH(host, asDeviceptr(second), bytes));
    CHECK_EQ(host.read(), plus(inputs, 1));

    delay(stream);
    HIPCHECK(hipMemcpyHtoDAsync(asDeviceptr(first), host, bytes, stream));
    addOnDevice<int>(first, count, 10, stream);
    HIPCHECK(hipMemcpyDtoDAsync(asDeviceptr(second), asDeviceptr(first), bytes, stream));
    HIPCHECK(hipMemcpyDtoHAsync(host, asDeviceptr(second), bytes, stream));
    HIPCHECK(hipStreamSynchronize(stream));
    CHECK_EQ(host.read(), plus(inputs, 11));
  }
  passed();
}
