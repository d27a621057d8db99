// What a hipTextureObject_t or hipSurfaceObject_t points to. The runtime fills these in, and the
// device library samples them.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace hit::exec {

enum class ChannelKind : uint8_t { kSigned, kUnsigned, kFloat };       // as hipChannelFormatKind
enum class AddressMode : uint8_t { kWrap, kClamp, kMirror, kBorder };  // as hipTextureAddressMode
enum class FilterMode : uint8_t { kPoint, kLinear };                   // as hipTextureFilterMode

struct Image {
  void* data;
  // In texels, and 1 where unused. `depth` counts the layers of a layered image, 1D or 2D.
  uint32_t width, height, depth;
  uint32_t row_pitch;  // in bytes
  uint64_t slice_pitch;
  uint8_t channels;       // 1 to 4
  uint8_t channel_bytes;  // 1, 2 or 4
  ChannelKind kind;
  bool read_normalized;  // hipReadModeNormalizedFloat
  bool srgb;
  // Only in a texture's own image, which is also the first of its levels.
  uint8_t last_level;
  const Image* levels;
};

struct Sampler {
  AddressMode address_mode[3];
  FilterMode filter_mode;
  bool normalized_coordinates;
  bool blends_levels;
  float border_color[4];
  float level_bias, least_level, most_level;
};

struct TextureObject {
  Image image;
  Sampler sampler;
};

using SurfaceObject = Image;

// HIP's headers find the sampler HIP_SAMPLER_OBJECT_OFFSET_DWORD words after the image.
static_assert(offsetof(TextureObject, sampler) == 12 * sizeof(uint32_t));

}  // namespace hit::exec
