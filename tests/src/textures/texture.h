// Arrays and texture objects as objects.
#pragma once

#include "suite.h"

inline void freeArray(hipArray_t array) { HIPCHECK(hipFreeArray(array)); }
inline void destroyTexture(hipTextureObject_t texture) {
  HIPCHECK(hipDestroyTextureObject(texture));
}

inline hipResourceDesc resourceOf(hipArray_t array) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

// A two-dimensional array of floats, given row by row.
struct Image : Owner<hipArray_t, freeArray> {
  Image(const std::vector<float>& pixels, size_t width, unsigned flags = hipArrayDefault) {
    const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
    const size_t height = pixels.size() / width;
    const size_t pitch = width * sizeof(float);
    HIPCHECK(hipMallocArray(&handle_, &format, width, height, flags));
    HIPCHECK(hipMemcpy2DToArray(handle_, 0, 0, pixels.data(), pitch, pitch, height,
                                hipMemcpyHostToDevice));
  }
};

inline hipTextureDesc sampling(hipTextureAddressMode edges = hipAddressModeClamp) {
  hipTextureDesc description{};
  for (auto& mode : description.addressMode) mode = edges;
  description.filterMode = hipFilterModePoint;
  description.readMode = hipReadModeElementType;
  return description;
}

struct Texture : Owner<hipTextureObject_t, destroyTexture> {
  Texture(const hipResourceDesc& resource, const hipTextureDesc& description) {
    HIPCHECK(hipCreateTextureObject(&handle_, &resource, &description, nullptr));
  }
};

struct Point {
  float x;
  float y;
};

struct Sample2D {
  hipTextureObject_t texture;
  __device__ float operator()(Point at) const {
    WITH_IMAGES(return tex2D<float>(texture, at.x, at.y));
  }
};
