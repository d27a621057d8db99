// A three-dimensional texture has x, y and z where a three-dimensional copy put them.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "texture.h"

constexpr int kWidth = 11, kHeight = 4, kDepth = 7;

struct Sample3D {
  hipTextureObject_t texture;
  __device__ float operator()(int i) const {
    const int x = i % kWidth, y = i / kWidth % kHeight, z = i / kWidth / kHeight;
    WITH_IMAGES(return tex3D<float>(texture, x + 0.5f, y + 0.25f, z + 0.75f));
  }
};

int main() {
  requireImages();
  auto voxels = randomBetween(kWidth * kHeight * kDepth, -1.0f, 1.0f);
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipMemcpy3DParms upload{};
  upload.extent = make_hipExtent(kWidth, kHeight, kDepth);
  upload.srcPtr = make_hipPitchedPtr(voxels.data(), kWidth * sizeof(float), kWidth, kHeight);
  upload.kind = hipMemcpyHostToDevice;
  HIPCHECK(hipMalloc3DArray(&upload.dstArray, &format, upload.extent, hipArrayDefault));
  HIPCHECK(hipMemcpy3D(&upload));
  {
    const Texture texture(resourceOf(upload.dstArray), sampling());
    CHECK_EQ(mapOnDevice<float>(countUp(voxels.size()), Sample3D{texture}), voxels);
  }
  freeArray(upload.dstArray);
  passed();
}
