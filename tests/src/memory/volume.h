// A host reference for three-dimensional copies and fills.
#pragma once

#include "suite.h"

struct Volume {
  explicit Volume(hipExtent extent)
      : extent(extent), bytes(randomBits<uint8_t>(extent.width * extent.height * extent.depth)) {}

  uint8_t& at(hipPos corner, size_t x, size_t y, size_t z) {
    return bytes[((corner.z + z) * extent.height + corner.y + y) * extent.width + corner.x + x];
  }

  hipPitchedPtr pitched(void* memory) const {
    return make_hipPitchedPtr(memory, extent.width, extent.width, extent.height);
  }

  hipExtent extent;
  Bytes bytes;
};

template <typename Visit>
void forEachCell(hipExtent box, Visit visit) {
  for (size_t z = 0; z < box.depth; ++z) {
    for (size_t y = 0; y < box.height; ++y) {
      for (size_t x = 0; x < box.width; ++x) visit(x, y, z);
    }
  }
}
