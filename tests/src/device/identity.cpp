// Each device can be selected, and has one name, size and bus address however it is asked.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

std::string busAddress(int ordinal) {
  char address[32] = "";
  HIPCHECK(hipDeviceGetPCIBusId(address, sizeof address, ordinal));
  return address;
}

int main() {
  int count = 0;
  HIPCHECK(hipGetDeviceCount(&count));
  HIPASSERT(count >= 1);
  CHECK_EQ(currentDevice(), 0);

  for (int ordinal = count - 1; ordinal >= 0; --ordinal) {
    trying("device %d", ordinal);
    HIPCHECK(hipSetDevice(ordinal));
    CHECK_EQ(currentDevice(), ordinal);
    const hipDeviceProp_t properties = deviceProperties();

    hipDevice_t device{};
    char name[256] = "";
    size_t bytes = 0;
    HIPCHECK(hipDeviceGet(&device, ordinal));
    HIPCHECK(hipDeviceGetName(name, sizeof name, device));
    HIPCHECK(hipDeviceTotalMem(&bytes, device));
    CHECK_EQ(std::string(name), properties.name);
    CHECK_EQ(bytes, properties.totalGlobalMem);

    // The partitions of one GPU may share an address, which then leads to the first of them.
    const auto addresses = tabulate(count, busAddress);
    const auto first = std::find(addresses.begin(), addresses.end(), addresses[ordinal]);
    int found = -1;
    HIPCHECK(hipDeviceGetByPCIBusId(&found, addresses[ordinal].c_str()));
    CHECK_EQ(found, first - addresses.begin());
  }
  passed();
}
