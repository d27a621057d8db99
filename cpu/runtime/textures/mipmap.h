// Mipmapped arrays: one array for each level, each half as large as the one before.
#pragma once

#include <vector>

#include "runtime/textures/array.h"

namespace hit::runtime {

struct Mipmap : Object {
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;
  using Object::Object;
  void close() override;

  std::vector<hipArray*> levels;
  hipMipmappedArray header{};  // what the handle points to
};

}  // namespace hit::runtime
