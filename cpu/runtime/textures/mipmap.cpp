#include "runtime/textures/mipmap.h"

#include "runtime/devices/device.h"
#include "runtime/streams/stream.h"

namespace hit::runtime {
namespace {

// A side that is unused stays so.
size_t halved(size_t side) { return side <= 1 ? side : side / 2; }

// As in CUDA, there is at least one level, and none after that of a single texel.
hipMipmappedArray_t create_mipmap(const hipChannelFormatDesc& description, hipExtent extent,
                                  unsigned levels, unsigned flags) {
  const auto mipmap = std::make_shared<Mipmap>(current_device().ordinal);
  hipMipmappedArray& header = mipmap->header;
  header.desc = description;
  header.width = extent.width;
  header.height = extent.height;
  header.depth = extent.depth;
  header.flags = flags;
  const bool has_layers = (flags & (hipArrayLayered | hipArrayCubemap)) != 0;
  try {
    for (bool is_last = false; !is_last;) {
      mipmap->levels.push_back(create_array(description, extent, flags));
      get<Array>(mipmap->levels.back())->is_level = true;
      is_last = mipmap->levels.size() >= levels ||
                std::max({extent.width, extent.height, has_layers ? 0 : extent.depth}) == 1;
      extent = {halved(extent.width), halved(extent.height),
                has_layers ? extent.depth : halved(extent.depth)};
    }
  } catch (...) {
    mipmap->close();
    throw;
  }
  header.format = get<Array>(mipmap->levels.front())->header.Format;
  header.max_mipmap_level = mipmap->levels.size() - 1;
  return make_handle<hipMipmappedArray_t>(mipmap, &header);
}

}  // namespace

void Mipmap::close() {
  for (const hipArray* level : levels) destroy_handle(level);
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipMallocMipmappedArray(hipMipmappedArray_t* mipmap,
                                   const hipChannelFormatDesc* description, hipExtent extent,
                                   unsigned levels, unsigned flags) {
  return api([&] {
    require(mipmap != nullptr);
    *mipmap = create_mipmap(checked(description), extent, levels, flags);
  });
}

hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t* mipmap, HIP_ARRAY3D_DESCRIPTOR* descriptor,
                                   unsigned levels) {
  return api([&] {
    require(mipmap != nullptr);
    const auto& d = checked(descriptor);
    *mipmap = create_mipmap(describe_channels(d.Format, d.NumChannels),
                            {d.Width, d.Height, d.Depth}, levels, d.Flags);
  });
}

hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmap) {
  return api([&] {
    synchronize_device(get<Mipmap>(mipmap)->device);
    destroy_handle(mipmap);
  });
}

hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t mipmap) {
  return hipFreeMipmappedArray(mipmap);
}

hipError_t hipGetMipmappedArrayLevel(hipArray_t* array, hipMipmappedArray_const_t handle,
                                     unsigned level) {
  return api([&] {
    require(array != nullptr);
    const auto mipmap = get<Mipmap>(handle, hipErrorInvalidHandle);
    require(level < mipmap->levels.size());
    *array = mipmap->levels[level];
  });
}

hipError_t hipMipmappedArrayGetLevel(hipArray_t* array, hipMipmappedArray_t mipmap,
                                     unsigned level) {
  return hipGetMipmappedArrayLevel(array, mipmap, level);
}
