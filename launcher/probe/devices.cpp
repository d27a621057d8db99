// Prints "architecture<TAB>name" for each visible device, or why there is none.
#include <hip/hip_runtime_api.h>

#include <cstdio>

static int report(hipError_t error) {
  std::printf("%s (%s)\n", hipGetErrorString(error), hipGetErrorName(error));
  return 1;
}

int main() {
  int count = 0;
  if (const hipError_t error = hipGetDeviceCount(&count)) return report(error);
  for (int index = 0; index < count; ++index) {
    hipDeviceProp_t device;
    if (const hipError_t error = hipGetDeviceProperties(&device, index)) return report(error);
#ifdef __HIP_PLATFORM_NVIDIA__
    std::printf("sm_%d%d\t%s\n", device.major, device.minor, device.name);
#else
    std::printf("%s\t%s\n", device.gcnArchName, device.name);
#endif
  }
  return count > 0 ? 0 : report(hipErrorNoDevice);
}
