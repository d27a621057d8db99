// A kernel transposes one array into another through surfaces, whose x counts bytes.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "texture.h"

__global__ void transpose(hipSurfaceObject_t from, hipSurfaceObject_t to) {
  float value = 0;
  WITH_IMAGES(surf2Dread(&value, from, threadIdx.x * sizeof(float), blockIdx.x));
  WITH_IMAGES(surf2Dwrite(value, to, blockIdx.x * sizeof(float), threadIdx.x));
}

hipSurfaceObject_t surfaceOf(hipArray_t array) {
  const hipResourceDesc resource = resourceOf(array);
  hipSurfaceObject_t surface{};
  HIPCHECK(hipCreateSurfaceObject(&surface, &resource));
  return surface;
}

int main() {
  requireImages();
  const size_t width = 37, height = 10;
  const auto pixels = randomBetween(width * height, -1.0f, 1.0f);
  std::vector<float> result(pixels.size());
  const unsigned flags = kTakesSurfaceFlag ? hipArraySurfaceLoadStore : hipArrayDefault;
  const Image source(pixels, width, flags);
  const Image target(result, height, flags);
  hipSurfaceObject_t from = surfaceOf(source);
  hipSurfaceObject_t to = surfaceOf(target);
  transpose<<<height, width>>>(from, to);

  const size_t pitch = height * sizeof(float);
  HIPCHECK(hipMemcpy2DFromArray(result.data(), pitch, target, 0, 0, pitch, width,
                                hipMemcpyDeviceToHost));
  CHECK_EQ(result, tabulate(result.size(),
                            [&](size_t i) { return pixels[i % height * width + i / height]; }));
  HIPCHECK(hipDestroySurfaceObject(from));
  HIPCHECK(hipDestroySurfaceObject(to));
  passed();
}
