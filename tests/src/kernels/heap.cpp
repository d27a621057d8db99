// Blocks from the device's malloc are aligned and separate, and last until a later kernel frees
// them.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__host__ __device__ unsigned lengthOf(size_t owner) { return 1 + owner * 37 % 200; }

// AMD's heap packs blocks of 24 bytes, for what doesn't fit in 16.
size_t alignmentFor(unsigned length) { return !kOnNvidia && length > 16 && length <= 24 ? 8 : 16; }

__global__ void allocate(uint8_t** blocks) {
  const size_t me = globalIndex();
  blocks[me] = static_cast<uint8_t*>(malloc(lengthOf(me)));
  if (blocks[me]) memset(blocks[me], me % 251, lengthOf(me));
}

__global__ void sumAndFree(uint8_t** blocks, unsigned* sums) {
  const size_t owner = gridDim.x * blockDim.x - 1 - globalIndex();
  sums[owner] = 0;
  for (unsigned i = 0; i < lengthOf(owner); ++i) sums[owner] += blocks[owner][i];
  free(blocks[owner]);
}

__global__ void recycle(uint8_t* volatile* block, size_t mebibytes, unsigned* refusals) {
  for (size_t round = 0; round < mebibytes; ++round) {
    *block = static_cast<uint8_t*>(malloc(1 << 20));
    if (*block == nullptr) ++*refusals;
    free(*block);
  }
}

int main() {
  const DeviceArray<uint8_t*> blocks(5 * 67);
  const DeviceArray<unsigned> sums(blocks.size());
  for (int round = 0; round < 3; ++round) {
    trying("round %d", round);
    allocate<<<5, 67>>>(blocks);
    checkHostCallingLaunch(hipGetLastError());
    const auto addresses = blocks.read();
    for (size_t owner = 0; owner < addresses.size(); ++owner) {
      HIPASSERT(addresses[owner] != nullptr);
      CHECK_EQ(reinterpret_cast<uintptr_t>(addresses[owner]) % alignmentFor(lengthOf(owner)), 0);
    }
    sumAndFree<<<5, 67>>>(blocks, sums);
    CHECK_EQ(sums.read(), tabulate(sums.size(), [](size_t i) { return i % 251 * lengthOf(i); }));
  }

  trying("allocating more than the heap holds, a piece at a time");
  size_t heapBytes = 0;
  HIPCHECK(hipDeviceGetLimit(&heapBytes, hipLimitMallocHeapSize));
  const DeviceArray<unsigned> refusals(1, 0);
  recycle<<<1, 1>>>(blocks.get(), std::min<size_t>(2 * heapBytes >> 20, 4096), refusals);
  CHECK_EQ(refusals.read(), 0);
  passed();
}
