#include "runtime/textures/texture.h"

#include <algorithm>

#include "runtime/devices/acting_gpu.h"
#include "runtime/devices/device.h"
#include "runtime/streams/stream.h"
#include "runtime/textures/mipmap.h"

namespace hit::runtime {
namespace {

exec::Image make_image(void* data, const TexelFormat& format, const hipExtent& size, size_t pitch) {
  exec::Image image{};
  image.data = data;
  image.width = size.width;
  image.height = size.height;
  image.depth = size.depth;
  image.row_pitch = pitch;
  image.slice_pitch = pitch * size.height;
  image.channels = format.channels;
  image.channel_bytes = format.channel_bytes;
  image.kind = static_cast<exec::ChannelKind>(format.kind);
  return image;
}

exec::Image image_of(hipArray_const_t handle) {
  const auto array = get<Array>(handle);
  return make_image(array->memory->start, array->format, array->size, array->row_bytes());
}

std::vector<exec::Image> levels_of(const hipResourceDesc& resource) {
  switch (resource.resType) {
    case hipResourceTypeArray:
      return {image_of(resource.res.array.array)};
    case hipResourceTypeLinear: {
      const auto& [data, description, bytes] = resource.res.linear;
      const TexelFormat format(description);
      const size_t width = bytes / format.bytes();
      require(width != 0 && width <= kMaxArrayWidth1D);
      get_allocation(data, bytes);
      return {make_image(data, format, {width, 1, 1}, bytes)};
    }
    case hipResourceTypePitch2D: {
      const auto& [data, description, width, height, pitch] = resource.res.pitch2D;
      const TexelFormat format(description);
      require(width != 0 && width <= kMaxArraySide && height != 0 && height <= kMaxArraySide);
      require(width * format.bytes() <= pitch && pitch <= INT32_MAX);
      get_allocation(data, pitch * (height - 1) + width * format.bytes());
      return {make_image(data, format, {width, height, 1}, pitch)};
    }
    case hipResourceTypeMipmappedArray: {
      std::vector<exec::Image> levels;
      for (const hipArray* level : get<Mipmap>(resource.res.mipmap.mipmap)->levels) {
        levels.push_back(image_of(level));
      }
      return levels;
    }
  }
  fail(hipErrorInvalidValue);
}

// The plain formats of views go by channels, then by sign, then by width; those of floats follow.
void read_as(exec::Image& image, hipResourceViewFormat format) {
  if (format == hipResViewFormatNone) return;
  if (format > hipResViewFormatFloat4) unsupported("a view of compressed blocks");
  const int index = format - hipResViewFormatUnsignedChar1;
  const int channels = 1 << index % 3, group = index / 3;
  const bool is_float = format >= hipResViewFormatHalf1;
  const int channel_bytes = is_float ? 2 << group % 2 : 1 << group / 2;
  require(channels * channel_bytes == image.channels * image.channel_bytes);
  image.channels = channels;
  image.channel_bytes = channel_bytes;
  image.kind = is_float         ? exec::ChannelKind::kFloat
               : group % 2 == 0 ? exec::ChannelKind::kUnsigned
                                : exec::ChannelKind::kSigned;
}

// A range that ends at 0 is one that the program left unset.
void apply_view(std::vector<exec::Image>& levels, const hipResourceViewDesc& view) {
  require(view.firstMipmapLevel <= view.lastMipmapLevel && view.firstMipmapLevel < levels.size());
  require(view.firstLayer <= view.lastLayer && view.firstLayer < levels.front().depth);
  if (view.lastMipmapLevel != 0) {
    levels.resize(std::min<size_t>(levels.size(), view.lastMipmapLevel + 1UL));
    levels.erase(levels.begin(), levels.begin() + view.firstMipmapLevel);
  }
  for (exec::Image& image : levels) {
    read_as(image, view.format);
    if (view.lastLayer == 0) continue;
    require(view.firstLayer < image.depth);
    image.data = static_cast<char*>(image.data) + view.firstLayer * image.slice_pitch;
    image.depth = std::min(image.depth - 1, view.lastLayer) + 1 - view.firstLayer;
  }
}

exec::Sampler sampler_of(const hipTextureDesc& sampling) {
  exec::Sampler sampler{};
  for (int i = 0; i < 3; ++i) {
    require(static_cast<unsigned>(sampling.addressMode[i]) <= hipAddressModeBorder);
    sampler.address_mode[i] = static_cast<exec::AddressMode>(sampling.addressMode[i]);
  }
  require(static_cast<unsigned>(sampling.filterMode) <= hipFilterModeLinear);
  sampler.filter_mode = static_cast<exec::FilterMode>(sampling.filterMode);
  sampler.normalized_coordinates = sampling.normalizedCoords != 0;
  sampler.blends_levels = sampling.mipmapFilterMode == hipFilterModeLinear;
  sampler.level_bias = sampling.mipmapLevelBias;
  sampler.least_level = sampling.minMipmapLevelClamp;
  sampler.most_level = sampling.maxMipmapLevelClamp;
  std::copy_n(sampling.borderColor, 4, sampler.border_color);
  return sampler;
}

hipError_t destroy_object(const void* handle) {
  return api([&] {
    if (handle != nullptr) get<Texture>(handle);
    destroy_texture(handle);
  });
}

}  // namespace

Texture::Texture(const hipResourceDesc& resource, const hipTextureDesc& sampling,
                 const hipResourceViewDesc* given_view)
    : Object(current_device().ordinal),
      resource(resource),
      sampling(sampling),
      levels(levels_of(resource)) {
  if (given_view != nullptr) {
    require(resource.resType == hipResourceTypeArray ||
            resource.resType == hipResourceTypeMipmappedArray);
    apply_view(levels, view = *given_view);
  }
  for (exec::Image& image : levels) {
    memory.push_back(get_allocation(image.data));
    // Only 8-bit and 16-bit integers are ever scaled to floats.
    image.read_normalized = sampling.readMode == hipReadModeNormalizedFloat &&
                            image.kind != exec::ChannelKind::kFloat && image.channel_bytes < 4;
    image.srgb = sampling.sRGB != 0;
  }
  descriptor = {levels.front(), sampler_of(sampling)};
  descriptor.image.last_level = levels.size() - 1;
  descriptor.image.levels = levels.data();
}

const hipResourceDesc& checked_for_alignment(const hipResourceDesc& resource) {
  const void* data = resource.resType == hipResourceTypeLinear    ? resource.res.linear.devPtr
                     : resource.resType == hipResourceTypePitch2D ? resource.res.pitch2D.devPtr
                                                                  : nullptr;
  require(reinterpret_cast<uintptr_t>(data) % kPitchAlignment == 0);
  return resource;
}

hipTextureObject_t create_texture(const hipResourceDesc& resource, const hipTextureDesc& sampling,
                                  const hipResourceViewDesc* view) {
  require_textures();
  const auto texture = std::make_shared<Texture>(resource, sampling, view);
  return make_handle<hipTextureObject_t>(texture, &texture->descriptor);
}

void destroy_texture(const void* handle) {
  if (const auto texture = find<Texture>(handle)) {
    synchronize_device(texture->device);
    destroy_handle(handle);
  }
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipCreateTextureObject(hipTextureObject_t* texture, const hipResourceDesc* resource,
                                  const hipTextureDesc* sampling, const hipResourceViewDesc* view) {
  return api([&] {
    require(texture != nullptr);
    *texture = create_texture(checked_for_alignment(checked(resource)), checked(sampling), view);
  });
}

hipError_t hipDestroyTextureObject(hipTextureObject_t texture) { return destroy_object(texture); }

hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc* resource, hipTextureObject_t texture) {
  return api([&] { checked(resource) = get<Texture>(texture)->resource; });
}

hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc* sampling, hipTextureObject_t texture) {
  return api([&] { checked(sampling) = get<Texture>(texture)->sampling; });
}

hipError_t hipGetTextureObjectResourceViewDesc(hipResourceViewDesc* view,
                                               hipTextureObject_t texture) {
  return api([&] { checked(view) = get<Texture>(texture)->view; });
}

// A surface is a texture whose sampler is never read.
hipError_t hipCreateSurfaceObject(hipSurfaceObject_t* surface, const hipResourceDesc* resource) {
  return api([&] {
    require(surface != nullptr && checked(resource).resType == hipResourceTypeArray);
    *surface = reinterpret_cast<hipSurfaceObject_t>(create_texture(*resource, {}));
  });
}

hipError_t hipDestroySurfaceObject(hipSurfaceObject_t surface) { return destroy_object(surface); }
