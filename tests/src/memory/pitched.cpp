// Kernels and copies agree on the layout of pitched allocations, in two and three dimensions.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void number(char* memory, size_t pitch) {
  const unsigned row = blockIdx.y * gridDim.x + blockIdx.x;
  reinterpret_cast<int*>(memory + row * pitch)[threadIdx.x] = row * blockDim.x + threadIdx.x;
}

void checkAndFree(void* memory, size_t pitch, unsigned width, unsigned height, unsigned depth) {
  trying("%u x %u x %u with a pitch of %zu", width, height, depth, pitch);
  const size_t rowBytes = width * sizeof(int);
  HIPASSERT(pitch >= rowBytes);
  CHECK_EQ(pitch % deviceProperties().texturePitchAlignment, 0);

  number<<<dim3(height, depth), width>>>(static_cast<char*>(memory), pitch);
  std::vector<int> dense(width * height * depth);
  HIPCHECK(hipMemcpy2D(dense.data(), rowBytes, memory, pitch, rowBytes, height * depth,
                       hipMemcpyDeviceToHost));
  CHECK_EQ(dense, countUp(dense.size()));
  HIPCHECK(hipFree(memory));
}

int main() {
  if (!kHasPitchWithoutImages) requireImages();
  for (const unsigned width : {1, 64, 129}) {
    void* memory = nullptr;
    size_t pitch = 0;
    HIPCHECK(hipMallocPitch(&memory, &pitch, width * sizeof(int), 19));
    checkAndFree(memory, pitch, width, 19, 1);

    hipPitchedPtr volume{};
    HIPCHECK(hipMalloc3D(&volume, make_hipExtent(width * sizeof(int), 5, 7)));
    CHECK_EQ(volume.xsize, width * sizeof(int));
    CHECK_EQ(volume.ysize, 5);
    checkAndFree(volume.ptr, volume.pitch, width, 5, 7);
  }
  passed();
}
