// Surfaces, and textures over linear memory: texels by their integer coordinates.
#include "devicelib/texel.h"

namespace {

using texel::ChannelKind;
using texel::Floats;
using Int2 = Vector<int, 2>;
using Int4 = Vector<int, 4>;

constexpr int kCubeFaces = 6;

// HIP's headers turn byte offsets into texels by these, which are HSA's numbers for the format.
[[gnu::noinline]] int channel_type(const texel::Image& image) {
  constexpr int kSigned8 = 8;
  constexpr int kUnsigned8 = 11;
  constexpr int kHalf = 14;
  if (image.kind == ChannelKind::kFloat) return kHalf + image.channel_bytes / 4;
  return (image.kind == ChannelKind::kSigned ? kSigned8 : kUnsigned8) + image.channel_bytes / 2;
}

[[gnu::noinline]] int channel_order(const texel::Image& image) {
  constexpr int kByChannels[] = {/*R*/ 1, /*RG*/ 3, /*RGB*/ 6, /*RGBA*/ 8};
  return kByChannels[image.channels - 1];
}

}  // namespace

extern "C" {

int __ockl_image_channel_data_type_1D(Descriptor i) { return channel_type(image_of(i)); }
int __ockl_image_channel_data_type_2D(Descriptor i) { return channel_type(image_of(i)); }
int __ockl_image_channel_data_type_3D(Descriptor i) { return channel_type(image_of(i)); }
int __ockl_image_channel_order_1D(Descriptor i) { return channel_order(image_of(i)); }
int __ockl_image_channel_order_2D(Descriptor i) { return channel_order(image_of(i)); }
int __ockl_image_channel_order_3D(Descriptor i) { return channel_order(image_of(i)); }

Floats __ockl_image_load_1Db(Descriptor i, int x) { return texel::read(image_of(i), x, 0, 0); }
Floats __ockl_image_load_1D(Descriptor i, int x) { return texel::read(image_of(i), x, 0, 0); }
Floats __ockl_image_load_2D(Descriptor i, Int2 c) { return texel::read(image_of(i), c.x, c.y, 0); }
Floats __ockl_image_load_3D(Descriptor i, Int4 c) {
  return texel::read(image_of(i), c.x, c.y, c.z);
}
Floats __ockl_image_load_CM(Descriptor i, Int2 c, int face) {
  return texel::read(image_of(i), c.x, c.y, face);
}

void __ockl_image_store_1D(Descriptor i, int x, Floats value) {
  texel::write(image_of(i), x, 0, 0, value);
}
void __ockl_image_store_2D(Descriptor i, Int2 c, Floats value) {
  texel::write(image_of(i), c.x, c.y, 0, value);
}
void __ockl_image_store_3D(Descriptor i, Int4 c, Floats value) {
  texel::write(image_of(i), c.x, c.y, c.z, value);
}
void __ockl_image_store_CM(Descriptor i, Int2 c, int face, Floats value) {
  texel::write(image_of(i), c.x, c.y, face, value);
}

// HIP's layered surface functions pass their layer as the level of detail.
Floats __ockl_image_load_lod_1D(Descriptor i, int x, int layer) {
  return texel::read(image_of(i), x, 0, layer);
}
Floats __ockl_image_load_lod_2D(Descriptor i, Int2 c, int layer) {
  return texel::read(image_of(i), c.x, c.y, layer);
}
Floats __ockl_image_load_lod_CM(Descriptor i, Int2 c, int face, int layer) {
  return texel::read(image_of(i), c.x, c.y, layer * kCubeFaces + face);
}

void __ockl_image_store_lod_1D(Descriptor i, int x, int layer, Floats value) {
  texel::write(image_of(i), x, 0, layer, value);
}
void __ockl_image_store_lod_2D(Descriptor i, Int2 c, int layer, Floats value) {
  texel::write(image_of(i), c.x, c.y, layer, value);
}
void __ockl_image_store_lod_CM(Descriptor i, Int2 c, int face, int layer, Floats value) {
  texel::write(image_of(i), c.x, c.y, layer * kCubeFaces + face, value);
}

}  // extern "C"
