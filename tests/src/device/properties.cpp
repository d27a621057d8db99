// What a device says about itself.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

// The two ways to ask about a device agree, and give what every HIP device guarantees.
void checkAttributes() {
  const hipDeviceProp_t device = deviceProperties();
  CHECK_EQ(attribute(hipDeviceAttributeWarpSize), device.warpSize);
  CHECK_EQ(attribute(hipDeviceAttributeMaxThreadsPerBlock), device.maxThreadsPerBlock);
  CHECK_EQ(attribute(hipDeviceAttributeMaxBlockDimX), device.maxThreadsDim[0]);
  CHECK_EQ(attribute(hipDeviceAttributeMaxBlockDimY), device.maxThreadsDim[1]);
  CHECK_EQ(attribute(hipDeviceAttributeMaxBlockDimZ), device.maxThreadsDim[2]);
  CHECK_EQ(attribute(hipDeviceAttributeMaxGridDimX), device.maxGridSize[0]);
  CHECK_EQ(attribute(hipDeviceAttributeMaxGridDimY), device.maxGridSize[1]);
  CHECK_EQ(attribute(hipDeviceAttributeMaxGridDimZ), device.maxGridSize[2]);
  CHECK_EQ(attribute(hipDeviceAttributeMaxSharedMemoryPerBlock), device.sharedMemPerBlock);
  CHECK_EQ(attribute(hipDeviceAttributeMultiprocessorCount), device.multiProcessorCount);
  CHECK_EQ(attribute(hipDeviceAttributeMaxThreadsPerMultiProcessor),
           device.maxThreadsPerMultiProcessor);
  CHECK_EQ(attribute(hipDeviceAttributeComputeCapabilityMajor), device.major);
  CHECK_EQ(attribute(hipDeviceAttributeComputeCapabilityMinor), device.minor);
  CHECK_EQ(attribute(hipDeviceAttributeClockRate), device.clockRate);
  CHECK_EQ(attribute(hipDeviceAttributeMemoryClockRate), device.memoryClockRate);
  CHECK_EQ(attribute(hipDeviceAttributeComputeMode), device.computeMode);
  CHECK_EQ(attribute(hipDeviceAttributeKernelExecTimeout), device.kernelExecTimeoutEnabled);
  CHECK_EQ(attribute(hipDeviceAttributeCooperativeLaunch), device.cooperativeLaunch);
  CHECK_EQ(attribute(hipDeviceAttributeCooperativeMultiDeviceLaunch),
           device.cooperativeMultiDeviceLaunch);
  const int sharedBytes = attribute(hipDeviceAttributeMaxSharedMemoryPerMultiprocessor);
  if (kSetsHipOnlyProperties) CHECK_EQ(sharedBytes, device.maxSharedMemoryPerMultiProcessor);

  HIPASSERT(device.warpSize == 32 || device.warpSize == 64);
  CHECK_EQ(device.maxThreadsPerBlock % device.warpSize, 0);
  CHECK_BETWEEN(device.maxThreadsPerBlock, 1024, device.maxThreadsPerMultiProcessor);
  CHECK_BETWEEN(device.sharedMemPerBlock, 48 << 10, sharedBytes);
  CHECK_BETWEEN(device.clockRate, 1e5, 1e7);  // In kHz.
}

__global__ void mirror(unsigned* out, unsigned words) {
  extern __shared__ unsigned staged[];
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) staged[i] = i;
  __syncthreads();
  for (unsigned i = threadIdx.x; i < words; i += blockDim.x) out[i] = staged[words - 1 - i];
}

// The largest block and the most shared memory that the device reports really work, together.
void checkLimitsHold() {
  const hipDeviceProp_t device = deviceProperties();
  const size_t words = device.sharedMemPerBlock / sizeof(unsigned);
  const DeviceArray<unsigned> out(words);
  mirror<<<1, device.maxThreadsPerBlock, device.sharedMemPerBlock>>>(out, words);
  HIPCHECK(hipGetLastError());
  CHECK_EQ(out.read(), tabulate(words, [=](size_t i) { return words - 1 - i; }));
}

int main() {
  checkAttributes();
  checkLimitsHold();
  passed();
}
