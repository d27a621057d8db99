// Reads and writes single texels. As on the GPU, a texel travels as four 32-bit words, which hold
// floats or integers as the image's format dictates.
#pragma once

#include "devicelib/context.h"
#include "exec/texture.h"

namespace texel {

using hit::exec::ChannelKind;
using hit::exec::Image;

using Words = Vector<uint32_t, 4>;
using Floats = Vector<float, 4>;

inline bool reads_floats(const Image& image) {
  return image.kind == ChannelKind::kFloat || image.read_normalized;
}

// Null outside the image.
inline char* address(const Image& image, uint32_t x, uint32_t y, uint32_t z) {
  if (x >= image.width || y >= image.height || z >= image.depth) return nullptr;
  return static_cast<char*>(image.data) + z * image.slice_pitch + uint64_t{y} * image.row_pitch +
         uint64_t{x} * image.channels * image.channel_bytes;
}

inline float srgb_to_linear(float value) {
  if (value <= 0.04045F) return value / 12.92F;
  return __builtin_exp2f(2.4F * __builtin_log2f((value + 0.055F) / 1.055F));
}

inline uint32_t read_channel(const Image& image, const char* texel, int channel) {
  const int bytes = image.channel_bytes;
  const char* source = texel + channel * bytes;
  uint32_t word = bytes == 1   ? *reinterpret_cast<const uint8_t*>(source)
                  : bytes == 2 ? *reinterpret_cast<const uint16_t*>(source)
                               : *reinterpret_cast<const uint32_t*>(source);
  if (image.kind == ChannelKind::kFloat) {
    return bytes == 4 ? word : bits_as<uint32_t, float>(bits_as<_Float16, uint16_t>(word));
  }
  const int unused_bits = 32 - 8 * bytes;
  const bool is_signed = image.kind == ChannelKind::kSigned;
  if (is_signed) word = static_cast<int32_t>(word << unused_bits) >> unused_bits;
  if (!image.read_normalized) return word;

  const float value = is_signed ? static_cast<float>(static_cast<int32_t>(word)) : word;
  const auto largest = static_cast<float>(UINT32_MAX >> (unused_bits + is_signed));
  const float unit = clamp(value / largest, -1.0F, 1.0F);
  return bits_as<uint32_t>(image.srgb && channel < 3 ? srgb_to_linear(unit) : unit);
}

// Outside the image, every channel reads 0.
[[gnu::noinline]] inline Floats read(const Image& image, int x, int y, int z) {
  Words words = 0;
  if (const char* texel = address(image, x, y, z)) {
    words.w = reads_floats(image) ? bits_as<uint32_t>(1.0F) : 1;
    for (int i = 0; i < image.channels; ++i) words[i] = read_channel(image, texel, i);
  }
  return bits_as<Floats>(words);
}

// Outside the image, nothing is written.
[[gnu::noinline]] inline void write(const Image& image, int x, int y, int z, Floats value) {
  char* texel = address(image, x, y, z);
  if (texel == nullptr) return;
  for (int i = 0; i < image.channels; ++i) {
    const uint32_t word = bits_as<Words>(value)[i];
    if (image.channel_bytes == 4) {
      reinterpret_cast<uint32_t*>(texel)[i] = word;
    } else if (image.channel_bytes == 1) {
      reinterpret_cast<uint8_t*>(texel)[i] = word;
    } else if (image.kind == ChannelKind::kFloat) {
      reinterpret_cast<_Float16*>(texel)[i] = static_cast<_Float16>(value[i]);
    } else {
      reinterpret_cast<uint16_t*>(texel)[i] = word;
    }
  }
}

}  // namespace texel

// HIP's headers pass descriptors as pointers to constant memory.
using Descriptor = const uint32_t __attribute__((address_space(4)))*;

template <typename T>
const T& descriptor_as(Descriptor descriptor) {
  return *reinterpret_cast<const T*>(reinterpret_cast<uintptr_t>(descriptor));
}

inline const texel::Image& image_of(Descriptor image) { return descriptor_as<texel::Image>(image); }
