#include "runtime/textures/array.h"

#include "runtime/devices/acting_gpu.h"
#include "runtime/devices/device.h"
#include "runtime/graphs/capture.h"

namespace hit::runtime {
namespace {

struct NamedFormat {
  hipArray_Format name;
  hipChannelFormatKind kind;
  int bits;
};

constexpr NamedFormat kNamedFormats[] = {
    {HIP_AD_FORMAT_UNSIGNED_INT8, hipChannelFormatKindUnsigned, 8},
    {HIP_AD_FORMAT_UNSIGNED_INT16, hipChannelFormatKindUnsigned, 16},
    {HIP_AD_FORMAT_UNSIGNED_INT32, hipChannelFormatKindUnsigned, 32},
    {HIP_AD_FORMAT_SIGNED_INT8, hipChannelFormatKindSigned, 8},
    {HIP_AD_FORMAT_SIGNED_INT16, hipChannelFormatKindSigned, 16},
    {HIP_AD_FORMAT_SIGNED_INT32, hipChannelFormatKindSigned, 32},
    {HIP_AD_FORMAT_HALF, hipChannelFormatKindFloat, 16},
    {HIP_AD_FORMAT_FLOAT, hipChannelFormatKindFloat, 32},
};

unsigned texture_type(const hipExtent& extent, unsigned flags) {
  require_flags(
      flags, hipArrayLayered | hipArraySurfaceLoadStore | hipArrayCubemap | hipArrayTextureGather);
  const bool is_line = extent.height <= 1 && extent.depth == 0;
  require(extent.width != 0 && extent.width <= (is_line ? kMaxArrayWidth1D : kMaxArraySide));
  require(extent.height <= kMaxArraySide && extent.depth <= kMaxArraySide);
  const bool is_layered = (flags & hipArrayLayered) != 0;
  if ((flags & hipArrayCubemap) != 0) {
    constexpr size_t kFaces = 6;
    require(extent.width == extent.height && extent.depth != 0);
    require(is_layered ? extent.depth % kFaces == 0 : extent.depth == kFaces);
    return is_layered ? hipTextureTypeCubemapLayered : hipTextureTypeCubemap;
  }
  if (is_layered) {
    require(extent.depth != 0);
    return extent.height == 0 ? hipTextureType1DLayered : hipTextureType2DLayered;
  }
  if (extent.depth == 0) return extent.height == 0 ? hipTextureType1D : hipTextureType2D;
  require(extent.height != 0);
  return hipTextureType3D;
}

}  // namespace

hipArray* create_array(const hipChannelFormatDesc& description, hipExtent extent, unsigned flags) {
  require_textures();
  refuse_during_capture();
  auto array = std::make_shared<Array>(current_device().ordinal, description, extent, flags);
  return make_handle<hipArray*>(array, &array->header);
}

TexelFormat::TexelFormat(const hipChannelFormatDesc& description)
    : kind(description.f), channel_bytes(description.x / 8) {
  const int bits[] = {description.x, description.y, description.z, description.w};
  channels = std::find(bits, bits + 4, 0) - bits;
  for (size_t i = 0; i < 4; ++i) require(bits[i] == (i < channels ? description.x : 0));
  require(description.x % 8 == 0);
  array_format(*this);
}

hipChannelFormatDesc describe_channels(hipArray_Format format, size_t channels) {
  require(channels == 1 || channels == 2 || channels == 4);
  for (const auto [name, kind, bits] : kNamedFormats) {
    if (name != format) continue;
    const int upper_bits = channels == 4 ? bits : 0;
    return {bits, channels >= 2 ? bits : 0, upper_bits, upper_bits, kind};
  }
  fail(hipErrorInvalidValue);
}

hipArray_Format array_format(const TexelFormat& format) {
  for (const auto [name, kind, bits] : kNamedFormats) {
    if (kind == format.kind && static_cast<size_t>(bits) == 8 * format.channel_bytes) return name;
  }
  fail(hipErrorInvalidValue);
}

Array::Array(int device, const hipChannelFormatDesc& description, hipExtent extent, unsigned flags)
    : Object(device),
      format(description),
      size{extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)} {
  require(format.channels != 3 || !rocm::kArraysRefuseThreeChannels);
  header.textureType = texture_type(extent, flags);
  memory =
      allocate(Allocation::Kind::kArray, device, row_bytes() * size.height * size.depth, flags);
  header.data = memory->start;
  header.desc = description;
  header.type = flags;
  header.width = extent.width;
  header.height = extent.height;
  header.depth = extent.depth;
  header.Format = array_format(format);
  header.NumChannels = format.channels;
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

hipError_t hipGetChannelDesc(hipChannelFormatDesc* description, hipArray_const_t array) {
  return api([&] { checked(description) = get<Array>(array)->header.desc; });
}

hipError_t hipArrayGetInfo(hipChannelFormatDesc* description, hipExtent* extent, unsigned* flags,
                           hipArray* array) {
  return api([&] {
    const hipArray& a = get<Array>(array, hipErrorInvalidHandle)->header;
    require(description != nullptr || extent != nullptr || flags != nullptr);
    if (description != nullptr) *description = a.desc;
    if (extent != nullptr) *extent = {a.width, a.height, a.depth};
    if (flags != nullptr) *flags = a.type;
  });
}

hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR* descriptor, hipArray* array) {
  return api([&] {
    const hipArray& a = get<Array>(array, hipErrorInvalidHandle)->header;
    checked(descriptor) = {a.width, a.height, a.Format, a.NumChannels};
  });
}

hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR* descriptor, hipArray* array) {
  return api([&] {
    const hipArray& a = get<Array>(array, hipErrorInvalidHandle)->header;
    checked(descriptor) = {a.width, a.height, a.depth, a.Format, a.NumChannels, a.type};
  });
}

hipError_t hipMallocArray(hipArray** array, const hipChannelFormatDesc* description, size_t width,
                          size_t height, unsigned flags) {
  return hipMalloc3DArray(array, description, {width, height, 0}, flags);
}

hipError_t hipMalloc3DArray(hipArray** array, const hipChannelFormatDesc* description,
                            hipExtent extent, unsigned flags) {
  return api([&] {
    require(array != nullptr);
    *array = create_array(checked(description), extent, flags);
  });
}

hipError_t hipArrayCreate(hipArray** array, const HIP_ARRAY_DESCRIPTOR* descriptor) {
  return api([&] {
    const auto& d = checked(descriptor);
    require(array != nullptr);
    *array = create_array(describe_channels(d.Format, d.NumChannels), {d.Width, d.Height, 0}, 0);
  });
}

hipError_t hipArray3DCreate(hipArray** array, const HIP_ARRAY3D_DESCRIPTOR* descriptor) {
  return api([&] {
    const auto& d = checked(descriptor);
    require(array != nullptr);
    *array = create_array(describe_channels(d.Format, d.NumChannels), {d.Width, d.Height, d.Depth},
                          d.Flags);
  });
}

hipError_t hipArrayDestroy(hipArray* handle) {
  return api([&] {
    refuse_during_capture();
    const auto array = get_doomed<Array>(handle, hipErrorContextIsDestroyed);
    if (array->is_level) return;  // In ROCm it is a view, which programs free by itself.
    synchronize_and_release(array->memory);
    destroy_handle(handle);
  });
}

hipError_t hipFreeArray(hipArray* array) { return hipArrayDestroy(array); }
