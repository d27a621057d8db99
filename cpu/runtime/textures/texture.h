// Texture and surface objects. A handle is the address of the descriptor that kernels read.
#pragma once

#include <vector>

#include "exec/texture.h"
#include "runtime/handles.h"
#include "runtime/memory/allocation.h"

namespace hit::runtime {

struct Texture : Object {
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;
  Texture(const hipResourceDesc& resource, const hipTextureDesc& sampling,
          const hipResourceViewDesc* given_view);

  const hipResourceDesc resource;
  const hipTextureDesc sampling;
  hipResourceViewDesc view{};
  std::vector<exec::Image> levels;
  std::vector<AllocationPtr> memory;
  exec::TextureObject descriptor{};
};

// The fields that a texture reference and both kinds of description have under the same names.
template <class From, class To>
void copy_sampling(const From& from, To& to) {
  const auto copy = [](auto value, auto& field) {
    field = static_cast<std::remove_reference_t<decltype(field)>>(value);
  };
  for (int i = 0; i < 3; ++i) copy(from.addressMode[i], to.addressMode[i]);
  copy(from.filterMode, to.filterMode);
  copy(from.mipmapFilterMode, to.mipmapFilterMode);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
}

// Driver-style code has three more as the bits of one word.
inline unsigned driver_flags(hipTextureReadMode mode, int normalized, int srgb) {
  return (mode == hipReadModeElementType ? HIP_TRSF_READ_AS_INTEGER : 0) |
         (normalized != 0 ? HIP_TRSF_NORMALIZED_COORDINATES : 0) | (srgb != 0 ? HIP_TRSF_SRGB : 0);
}
inline void take_driver_flags(unsigned flags, hipTextureReadMode& mode, int& normalized,
                              int& srgb) {
  mode =
      (flags & HIP_TRSF_READ_AS_INTEGER) != 0 ? hipReadModeElementType : hipReadModeNormalizedFloat;
  normalized = (flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0;
  srgb = (flags & HIP_TRSF_SRGB) != 0;
}

// For an object. A reference may be bound to any address.
const hipResourceDesc& checked_for_alignment(const hipResourceDesc& resource);
hipTextureObject_t create_texture(const hipResourceDesc& resource, const hipTextureDesc& sampling,
                                  const hipResourceViewDesc* view = nullptr);
// Waits for the kernels that may still read it. Does nothing if the handle is stale.
void destroy_texture(const void* handle);

}  // namespace hit::runtime
