// Grids and blocks of many shapes and sizes.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void signIn(unsigned* places) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned digits[] = {gridDim.z,   blockIdx.z,  blockIdx.y, blockIdx.x,
                             threadIdx.z, threadIdx.y, threadIdx.x};
  unsigned signature = 0;
  for (const unsigned digit : digits) signature = signature * 101 + digit;
  places[block * blockDim.x * blockDim.y * blockDim.z + thread] += signature;
}

void checkShape(dim3 grid, dim3 block) {
  trying("%u x %u x %u blocks of %u x %u x %u", grid.x, grid.y, grid.z, block.x, block.y, block.z);
  const size_t threads = grid.x * grid.y * grid.z * block.x * block.y * block.z;
  const DeviceArray<unsigned> places(threads, 0);
  signIn<<<grid, block>>>(places);
  CHECK_EQ(places.read(), tabulate(threads, [=](size_t rest) {
             unsigned signature = 0;
             unsigned weight = 1;
             for (const unsigned size : {block.x, block.y, block.z, grid.x, grid.y, grid.z}) {
               signature += rest % size * weight;
               rest /= size;
               weight *= 101;
             }
             return signature + grid.z * weight;
           }));
}

// Every thread of a three-dimensional launch runs once, and knows where it is.
void checkIndices() {
  checkShape({1, 1, 1}, {1, 1, 1});
  checkShape({2, 3, 5}, {7, 4, 3});
  checkShape({1, 9, 1}, {1, 1, 64});
  checkShape({1, 1, 9}, {1, 1024, 1});
  checkShape({3, 2, 1}, {33, 31, 1});
}

__global__ void countVisit(int* visits) { ++visits[blockIdx.y * gridDim.x + blockIdx.x]; }

// Grids far larger than the device run every block once, also past 65535 blocks in x.
void checkManyBlocks() {
  for (const dim3 grid : {dim3(65535), dim3(65537), dim3(200003), dim3(3, 65535)}) {
    trying("%u x %u blocks", grid.x, grid.y);
    const DeviceArray<int> visits(grid.x * grid.y, 0);
    countVisit<<<grid, 1>>>(visits);
    CHECK_EQ(visits.read(), 1);
  }
}

int main() {
  checkIndices();
  checkManyBlocks();
  passed();
}
