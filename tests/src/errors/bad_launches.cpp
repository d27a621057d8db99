// A launch beyond the device's limits is refused and runs nothing; the next one works.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void countBlocks(int* count) {
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) atomicAdd(count, 1);
}

int main() {
  const hipDeviceProp_t device = deviceProperties();
  const DeviceArray<int> count(1, 0);
  const auto launch = [&](dim3 grid, dim3 block, size_t sharedBytes) {
    countBlocks<<<grid, block, sharedBytes>>>(count);
    return hipGetLastError();
  };
  CHECK_REFUSED(launch(0, 1, 0));
  CHECK_REFUSED(launch(dim3(1, 1, 0), 1, 0));
  CHECK_REFUSED(launch(1, dim3(1, 0, 1), 0));
  CHECK_REFUSED(launch(1, device.maxThreadsPerBlock + 1, 0));
  CHECK_REFUSED(launch(1, dim3(device.maxThreadsPerBlock / 4, 2, 3), 0));
  if (kRefusesExcessSharedMemory) CHECK_REFUSED(launch(1, 1, device.sharedMemPerBlock + 1));
  CHECK_EQ(count.read(), 0);

  HIPCHECK(launch(3, dim3(device.maxThreadsPerBlock / 4, 2, 2), 0));
  CHECK_EQ(count.read(), 3);
  passed();
}
