// Texture objects as the driver-style functions describe them.
#include <algorithm>

#include "runtime/textures/array.h"
#include "runtime/textures/texture.h"

using namespace hit::runtime;

namespace {

hipResourceDesc from_driver(const HIP_RESOURCE_DESC& driver) {
  hipResourceDesc resource{};
  resource.resType = static_cast<hipResourceType>(driver.resType);
  if (driver.resType == HIP_RESOURCE_TYPE_ARRAY) {
    resource.res.array = {driver.res.array.hArray};
  } else if (driver.resType == HIP_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    resource.res.mipmap = {driver.res.mipmap.hMipmappedArray};
  } else if (driver.resType == HIP_RESOURCE_TYPE_LINEAR) {
    const auto& [data, format, channels, bytes] = driver.res.linear;
    resource.res.linear = {data, describe_channels(format, channels), bytes};
  } else if (driver.resType == HIP_RESOURCE_TYPE_PITCH2D) {
    const auto& [data, format, channels, width, height, pitch] = driver.res.pitch2D;
    resource.res.pitch2D = {data, describe_channels(format, channels), width, height, pitch};
  }
  return resource;
}

HIP_RESOURCE_DESC to_driver(const hipResourceDesc& resource) {
  HIP_RESOURCE_DESC driver{};
  driver.resType = static_cast<HIPresourcetype>(resource.resType);
  const auto channels = [](const TexelFormat& texel) { return unsigned(texel.channels); };
  if (resource.resType == hipResourceTypeArray) {
    driver.res.array = {resource.res.array.array};
  } else if (resource.resType == hipResourceTypeMipmappedArray) {
    driver.res.mipmap = {resource.res.mipmap.mipmap};
  } else if (resource.resType == hipResourceTypeLinear) {
    const auto& [data, description, bytes] = resource.res.linear;
    const TexelFormat texel(description);
    driver.res.linear = {data, array_format(texel), channels(texel), bytes};
  } else {
    const auto& [data, description, width, height, pitch] = resource.res.pitch2D;
    const TexelFormat texel(description);
    driver.res.pitch2D = {data, array_format(texel), channels(texel), width, height, pitch};
  }
  return driver;
}

hipTextureDesc from_driver(const HIP_TEXTURE_DESC& driver) {
  hipTextureDesc sampling{};
  copy_sampling(driver, sampling);
  take_driver_flags(driver.flags, sampling.readMode, sampling.normalizedCoords, sampling.sRGB);
  std::copy_n(driver.borderColor, 4, sampling.borderColor);
  return sampling;
}

HIP_TEXTURE_DESC to_driver(const hipTextureDesc& sampling) {
  HIP_TEXTURE_DESC driver{};
  copy_sampling(sampling, driver);
  driver.flags = driver_flags(sampling.readMode, sampling.normalizedCoords, sampling.sRGB);
  std::copy_n(sampling.borderColor, 4, driver.borderColor);
  return driver;
}

template <class To, class From>
To converted_view(const From& from) {
  To to{};
  to.format = static_cast<decltype(to.format)>(from.format);
  to.width = from.width;
  to.height = from.height;
  to.depth = from.depth;
  to.firstMipmapLevel = from.firstMipmapLevel;
  to.lastMipmapLevel = from.lastMipmapLevel;
  to.firstLayer = from.firstLayer;
  to.lastLayer = from.lastLayer;
  return to;
}

}  // namespace

hipError_t hipTexObjectCreate(hipTextureObject_t* texture, const HIP_RESOURCE_DESC* resource,
                              const HIP_TEXTURE_DESC* sampling,
                              const HIP_RESOURCE_VIEW_DESC* view) {
  return api([&] {
    require(texture != nullptr);
    const auto own_view = view ? converted_view<hipResourceViewDesc>(*view) : hipResourceViewDesc{};
    *texture = create_texture(checked_for_alignment(from_driver(checked(resource))),
                              from_driver(checked(sampling)), view ? &own_view : nullptr);
  });
}

hipError_t hipTexObjectDestroy(hipTextureObject_t texture) {
  return hipDestroyTextureObject(texture);
}

hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC* resource, hipTextureObject_t texture) {
  return api([&] { checked(resource) = to_driver(get<Texture>(texture)->resource); });
}

hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC* sampling, hipTextureObject_t texture) {
  return api([&] { checked(sampling) = to_driver(get<Texture>(texture)->sampling); });
}

hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC* view,
                                           hipTextureObject_t texture) {
  return api(
      [&] { checked(view) = converted_view<HIP_RESOURCE_VIEW_DESC>(get<Texture>(texture)->view); });
}
