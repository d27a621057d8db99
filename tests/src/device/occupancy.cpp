// Occupancy stays within a multiprocessor's threads and shared memory, and its advice can be used.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void number(unsigned* out) { out[threadIdx.x] = threadIdx.x; }

constexpr unsigned kStaticBytes = 30000;

__global__ void numberThroughShared(unsigned* out) {
  __shared__ volatile uint8_t staged[kStaticBytes];
  staged[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

int activeBlocks(int blockSize, size_t sharedBytes, void (*kernel)(unsigned*) = number) {
  trying("%d threads with %zu bytes", blockSize, sharedBytes);
  int blocks = -1;
  HIPCHECK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, blockSize, sharedBytes));
  return blocks;
}

int main() {
  const hipDeviceProp_t device = deviceProperties();
  for (const int threads : {1, 64, 100, 256, 1024}) {
    CHECK_BETWEEN(activeBlocks(threads, 0), 1, 1.0 * device.maxThreadsPerMultiProcessor / threads);
  }
  const double shared = attribute(hipDeviceAttributeMaxSharedMemoryPerMultiprocessor);
  for (const size_t bytes : {size_t{20000}, device.sharedMemPerBlock}) {
    CHECK_BETWEEN(activeBlocks(64, bytes), 1, shared / bytes);
  }
  CHECK_BETWEEN(activeBlocks(64, 10000, numberThroughShared), 1, shared / (kStaticBytes + 10000));

  for (const int limit : {0, 192}) {
    trying("a block size limit of %d", limit);
    int blocks = 0;
    int threads = 0;
    HIPCHECK(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, number, 0, limit));
    CHECK_BETWEEN(threads, 1, limit > 0 ? limit : device.maxThreadsPerBlock);
    HIPASSERT(blocks >= device.multiProcessorCount);
    const DeviceArray<unsigned> out(threads);
    number<<<1, threads>>>(out);
    CHECK_EQ(out.read(), countUp(threads));
  }
  passed();
}
