// Texture references: global variables that are bound to a texture object.
#include <algorithm>

#include "runtime/devices/device.h"
#include "runtime/modules/registration.h"
#include "runtime/textures/array.h"
#include "runtime/textures/texture.h"

using namespace hit::runtime;

namespace {

// The copy that kernels on the current device read. hipModuleGetTexRef hands out that very copy.
textureReference& device_side(const textureReference* reference) {
  require(reference != nullptr);
  if (is_registered_variable(reference)) {
    const Variable variable = get_variable(reference);
    require(variable.size == sizeof(textureReference), hipErrorInvalidSymbol);
    return *reinterpret_cast<textureReference*>(variable.address);
  }
  const auto owner = find_allocation(reference);
  require(owner && owner->kind == Allocation::Kind::kVariable, hipErrorInvalidSymbol);
  return *const_cast<textureReference*>(reference);
}

hipTextureDesc sampling_of(const textureReference& reference) {
  hipTextureDesc sampling{};
  copy_sampling(reference, sampling);
  sampling.readMode = reference.readMode;
  sampling.sRGB = reference.sRGB;
  sampling.normalizedCoords = reference.normalized;
  return sampling;
}

// Kernels that were launched earlier finish with the old binding. A null `resource` unbinds.
void bind(const textureReference* reference, const hipResourceDesc* resource) {
  textureReference& seen = device_side(reference);
  hipTextureObject_t texture =
      resource != nullptr ? create_texture(*resource, sampling_of(*reference)) : nullptr;
  destroy_texture(seen.textureObject);
  seen = *reference;
  seen.textureObject = const_cast<textureReference*>(reference)->textureObject = texture;
}

void bind_array(const textureReference* reference, hipArray_const_t array) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  resource.res.array = {const_cast<hipArray_t>(array)};
  bind(reference, &resource);
}

void bind_mipmap(const textureReference* reference, hipMipmappedArray_const_t mipmap) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeMipmappedArray;
  resource.res.mipmap = {const_cast<hipMipmappedArray_t>(mipmap)};
  bind(reference, &resource);
}

const hipResourceDesc& bound_resource(const textureReference* reference, hipResourceType type) {
  const hipResourceDesc& resource = get<Texture>(checked(reference).textureObject)->resource;
  require(resource.resType == type);
  return resource;
}

// Any address will do here, so the offset to add in kernels is always 0.
void bind_linear(size_t* offset, const textureReference* reference, const void* data,
                 const hipChannelFormatDesc& format, size_t bytes) {
  const auto owner = get_allocation(data);  // the default size is UINT_MAX, for "all of it"
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeLinear;
  resource.res.linear = {const_cast<void*>(data), format,
                         std::min(bytes, owner->size - owner->offset_of(data))};
  bind(reference, &resource);
  if (offset != nullptr) *offset = 0;
}

void bind_pitched(const textureReference* reference, const void* data,
                  const hipChannelFormatDesc& format, size_t width, size_t height, size_t pitch) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypePitch2D;
  resource.res.pitch2D = {const_cast<void*>(data), format, width, height, pitch};
  bind(reference, &resource);
}

// Driver-style code may set a reference's modes after binding it.
hipError_t change_reference(textureReference* reference, const std::function<void()>& change) {
  return api([&] {
    require(reference != nullptr);
    change();
    if (const auto bound = find<Texture>(reference->textureObject))
      bind(reference, &bound->resource);
  });
}

}  // namespace

hipError_t hipBindTexture(size_t* offset, const textureReference* reference, const void* data,
                          const hipChannelFormatDesc* format, size_t bytes) {
  return api([&] { bind_linear(offset, reference, data, checked(format), bytes); });
}

hipError_t hipBindTexture2D(size_t* offset, const textureReference* reference, const void* data,
                            const hipChannelFormatDesc* format, size_t width, size_t height,
                            size_t pitch) {
  return api([&] {
    require(reference != nullptr && data != nullptr, rocm::kNullIn2DBinding);
    bind_pitched(reference, data, checked(format), width, height, pitch);
    if (offset != nullptr) *offset = 0;
  });
}

hipError_t hipBindTextureToArray(const textureReference* reference, hipArray_const_t array,
                                 const hipChannelFormatDesc* format) {
  return api([&] {
    require(format != nullptr, rocm::kNullChannelFormat);
    bind_array(reference, array);
  });
}

hipError_t hipBindTextureToMipmappedArray(const textureReference* reference,
                                          hipMipmappedArray_const_t mipmap,
                                          const hipChannelFormatDesc* format) {
  return api([&] {
    require(format != nullptr, rocm::kNullChannelFormat);
    bind_mipmap(reference, mipmap);
  });
}

hipError_t hipUnbindTexture(const textureReference* reference) {
  return api([&] { bind(reference, nullptr); });
}

hipError_t hipGetTextureReference(const textureReference** reference, const void* symbol) {
  return api([&] {
    device_side(static_cast<const textureReference*>(symbol));
    checked(reference) = static_cast<const textureReference*>(symbol);
  });
}

hipError_t hipGetTextureAlignmentOffset(size_t* offset, const textureReference* reference) {
  return api([&] {
    require(reference != nullptr, rocm::kNullTextureReference);
    device_side(reference);
    checked(offset) = 0;
  });
}

hipError_t hipTexRefSetArray(textureReference* reference, hipArray_const_t array, unsigned flags) {
  return api([&] {
    require(flags == HIP_TRSA_OVERRIDE_FORMAT);
    bind_array(reference, array);
  });
}

hipError_t hipTexRefSetAddress(size_t* offset, textureReference* reference, hipDeviceptr_t data,
                               size_t bytes) {
  return api([&] { bind_linear(offset, reference, data, checked(reference).channelDesc, bytes); });
}

hipError_t hipTexRefSetAddress2D(textureReference* reference, const HIP_ARRAY_DESCRIPTOR* shape,
                                 hipDeviceptr_t data, size_t pitch) {
  return api([&] {
    const auto& [width, height, format, channels] = checked(shape);
    bind_pitched(reference, data, describe_channels(format, channels), width, height, pitch);
  });
}

hipError_t hipTexRefGetAddress(hipDeviceptr_t* data, const textureReference* reference) {
  return api([&] {
    const auto texture = get<Texture>(checked(reference).textureObject);
    require(texture->resource.resType == hipResourceTypeLinear ||
            texture->resource.resType == hipResourceTypePitch2D);
    checked(data) = texture->descriptor.image.data;
  });
}

hipError_t hipTexRefSetFormat(textureReference* reference, hipArray_Format format, int channels) {
  return api([&] {
    checked(reference).channelDesc = describe_channels(format, channels);
    reference->format = format;
    reference->numChannels = channels;
  });
}

hipError_t hipTexRefGetFormat(hipArray_Format* format, int* channels,
                              const textureReference* reference) {
  return api([&] {
    const TexelFormat texel(checked(reference).channelDesc);
    if (format != nullptr) *format = array_format(texel);
    if (channels != nullptr) *channels = static_cast<int>(texel.channels);
  });
}

hipError_t hipTexRefSetAddressMode(textureReference* reference, int dimension,
                                   hipTextureAddressMode mode) {
  return change_reference(reference, [&] {
    require(dimension >= 0 && dimension < 3 && static_cast<unsigned>(mode) <= hipAddressModeBorder);
    reference->addressMode[dimension] = mode;
  });
}

hipError_t hipTexRefGetAddressMode(hipTextureAddressMode* mode, const textureReference* reference,
                                   int dimension) {
  return api([&] {
    require(dimension >= 0 && dimension < 3);
    checked(mode) = checked(reference).addressMode[dimension];
  });
}

hipError_t hipTexRefSetFilterMode(textureReference* reference, hipTextureFilterMode mode) {
  return change_reference(reference, [&] {
    require(static_cast<unsigned>(mode) <= hipFilterModeLinear);
    reference->filterMode = mode;
  });
}

hipError_t hipTexRefGetFilterMode(hipTextureFilterMode* mode, const textureReference* reference) {
  return api([&] { checked(mode) = checked(reference).filterMode; });
}

hipError_t hipTexRefSetFlags(textureReference* reference, unsigned flags) {
  return change_reference(reference, [&] {
    take_driver_flags(flags, reference->readMode, reference->normalized, reference->sRGB);
  });
}

hipError_t hipTexRefGetFlags(unsigned* flags, const textureReference* reference) {
  return api([&] {
    const textureReference& r = checked(reference);
    checked(flags) = driver_flags(r.readMode, r.normalized, r.sRGB);
  });
}

#ifdef HIT_DECLARES_hipTexRefGetArray
hipError_t hipTexRefGetArray(hipArray_t* array, const textureReference* reference) {
  return api(
      [&] { checked(array) = bound_resource(reference, hipResourceTypeArray).res.array.array; });
}
#endif

hipError_t hipTexRefSetMipmappedArray(textureReference* reference, hipMipmappedArray* mipmap,
                                      unsigned flags) {
  return api([&] {
    require(flags == HIP_TRSA_OVERRIDE_FORMAT);
    bind_mipmap(reference, mipmap);
  });
}

hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t* mipmap,
                                      const textureReference* reference) {
  return api([&] {
    checked(mipmap) = bound_resource(reference, hipResourceTypeMipmappedArray).res.mipmap.mipmap;
  });
}

hipError_t hipTexRefSetMipmapFilterMode(textureReference* reference, hipTextureFilterMode mode) {
  return change_reference(reference, [&] {
    require(static_cast<unsigned>(mode) <= hipFilterModeLinear);
    reference->mipmapFilterMode = mode;
  });
}

hipError_t hipTexRefGetMipmapFilterMode(hipTextureFilterMode* mode,
                                        const textureReference* reference) {
  return api([&] { checked(mode) = checked(reference).mipmapFilterMode; });
}

hipError_t hipTexRefSetMipmapLevelBias(textureReference* reference, float bias) {
  return change_reference(reference, [&] { reference->mipmapLevelBias = bias; });
}

hipError_t hipTexRefGetMipmapLevelBias(float* bias, const textureReference* reference) {
  return api([&] { checked(bias) = checked(reference).mipmapLevelBias; });
}

hipError_t hipTexRefSetMipmapLevelClamp(textureReference* reference, float least, float most) {
  return change_reference(reference, [&] {
    reference->minMipmapLevelClamp = least;
    reference->maxMipmapLevelClamp = most;
  });
}

hipError_t hipTexRefGetMipmapLevelClamp(float* least, float* most,
                                        const textureReference* reference) {
  return api([&] {
    checked(least) = checked(reference).minMipmapLevelClamp;
    checked(most) = reference->maxMipmapLevelClamp;
  });
}

// It is an upper limit, and filtering here never uses any.
hipError_t hipTexRefSetMaxAnisotropy(textureReference* reference, unsigned most) {
  return api([&] { checked(reference).maxAnisotropy = most; });
}

hipError_t hipTexRefGetMaxAnisotropy(int* most, const textureReference* reference) {
  return api([&] { checked(most) = static_cast<int>(checked(reference).maxAnisotropy); });
}
