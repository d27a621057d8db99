// probe VARIABLE...: prints those of these device masks that are set, then each visible device, or
// why there is none. The brackets set its words apart from what a launcher prints.
// probe --hold: opens the driver, and waits to be ended.
#include <hip/hip_runtime_api.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "parent.h"

static int report(hipError_t error) {
  std::printf("<hit-error\t%s (%s)>\n", hipGetErrorString(error), hipGetErrorName(error));
  return 1;
}

int main(int argc, char** argv) {
  end_with_parent();
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // The runtime may crash.
  std::puts("<hit-started>");
  for (int i = 1; i < argc; ++i) {
    if (const char* mask = std::getenv(argv[i])) std::printf("<hit-mask\t%s\t%s>\n", argv[i], mask);
  }
  int count = 0;
  if (const hipError_t error = hipGetDeviceCount(&count)) return report(error);
  if (count == 0) return report(hipErrorNoDevice);
  if (argc == 2 && std::strcmp(argv[1], "--hold") == 0) return pause();
  for (int index = 0; index < count; ++index) {
    hipDeviceProp_t device;
    if (const hipError_t error = hipGetDeviceProperties(&device, index)) return report(error);
#ifdef __HIP_PLATFORM_NVIDIA__
    std::printf("<hit-device\t%d\tsm_%d%d\t%s>\n", index, device.major, device.minor, device.name);
#else
    std::printf("<hit-device\t%d\t%s\t%s>\n", index, device.gcnArchName, device.name);
#endif
  }
  std::printf("<hit-count\t%d>\n", count);
}
