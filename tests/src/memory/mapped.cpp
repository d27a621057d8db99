// Host memory that the device can reach.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

// Kernels read and write pinned host memory in place, whichever flags it has.
void checkAllocated() {
  const unsigned flagSets[] = {hipHostMallocMapped, hipHostMallocMapped | hipHostMallocPortable,
                               hipHostMallocMapped | hipHostMallocWriteCombined};
  for (const unsigned flags : flagSets) {
    trying("flags %#x", flags);
    auto expected = randomBetween(1003, -1000, 1000);
    const PinnedArray<int> host(expected, flags);
    unsigned reported = 0;
    HIPCHECK(hipHostGetFlags(&reported, host));
    CHECK_EQ(reported & flags, flags);  // CUDA may add flags of its own.

    void* device = nullptr;
    HIPCHECK(hipHostGetDevicePointer(&device, host, 0));
    addOnDevice(static_cast<int*>(device) + 3, 999, 7);
    HIPCHECK(hipDeviceSynchronize());
    for (size_t i = 3; i < 3 + 999; ++i) expected[i] += 7;
    CHECK_EQ(host.read(), expected);
  }
}

// Registering ordinary host memory keeps its contents and lets kernels and copies use it.
void checkRegistered() {
  const auto inputs = randomBetween(65537, -1000, 1000);
  auto host = inputs;
  const DeviceArray<int> copy(host.size());
  const Stream stream;
  for (int round = 1; round <= 2; ++round) {
    trying("registration %d", round);
    HIPCHECK(hipHostRegister(host.data(), copy.bytes(), hipHostRegisterMapped));
    void* device = nullptr;
    HIPCHECK(hipHostGetDevicePointer(&device, host.data(), 0));
    addOnDevice(static_cast<int*>(device), host.size(), 1, stream);
    HIPCHECK(hipMemcpyAsync(copy, host.data(), copy.bytes(), hipMemcpyHostToDevice, stream));
    HIPCHECK(hipStreamSynchronize(stream));
    HIPCHECK(hipHostUnregister(host.data()));
    CHECK_EQ(host, plus(inputs, round));
    CHECK_EQ(copy.read(), host);
  }
  if (refusesForeignMemory()) {
    HIPCHECK_API(hipHostUnregister(host.data()), hipErrorHostMemoryNotRegistered);
  }
}

int main() {
  checkAllocated();
  checkRegistered();
  passed();
}
