// Texture and surface objects. A handle is the address of the descriptor that kernels read.
#pragma once

#include "exec/texture.h"
#include "runtime/handles.h"
#include "runtime/memory/allocation.h"

namespace hit::runtime {

struct Texture : Object {
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;
  Texture(const hipResourceDesc& resource, const hipTextureDesc& sampling);

  const hipResourceDesc resource;
  const hipTextureDesc sampling;
  AllocationPtr memory;
  exec::TextureObject descriptor{};
};

hipTextureObject_t create_texture(const hipResourceDesc& resource, const hipTextureDesc& sampling);
// Waits for the kernels that may still read it. Does nothing if the handle is stale.
void destroy_texture(const void* handle);

}  // namespace hit::runtime
