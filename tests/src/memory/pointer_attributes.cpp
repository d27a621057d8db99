// HIP knows what kind of memory a pointer is in, and which allocation, from its first byte to its
// last.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

hipPointerAttribute_t attributesOf(const void* pointer) {
  hipPointerAttribute_t attributes{};
  HIPCHECK(hipPointerGetAttributes(&attributes, pointer));
  CHECK_EQ(attributes.device, currentDevice());
  return attributes;
}

int main() {
  const size_t bytes = 1000;
  const DeviceArray<uint8_t> before(bytes), device(bytes), after(bytes);
  const PinnedArray<uint8_t> pinned(bytes);
  for (const size_t offset : {size_t{0}, size_t{1}, bytes - 1}) {
    trying("offset %zu", offset);
    CHECK_EQ(memoryTypeOf(attributesOf(device + offset)), hipMemoryTypeDevice);
    CHECK_EQ(attributesOf(device + offset).devicePointer, device + offset);
    CHECK_EQ(memoryTypeOf(attributesOf(pinned + offset)), hipMemoryTypeHost);
    CHECK_EQ(attributesOf(pinned + offset).hostPointer, pinned + offset);

    hipDeviceptr_t base{};
    size_t size = 0;
    HIPCHECK(hipMemGetAddressRange(&base, &size, asDeviceptr(device + offset)));
    CHECK_EQ(base, asDeviceptr(device));
    CHECK_BETWEEN(size, bytes, bytes + 256);  // NVIDIA's memory sanitizer counts its padding.
  }
  passed();
}
