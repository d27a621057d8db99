// Samples textures: addressing, filtering, layers and cube maps.
#include "devicelib/texel.h"

namespace {

using hit::exec::AddressMode;
using hit::exec::FilterMode;
using hit::exec::Sampler;
using texel::Floats;
using texel::Image;
using Float2 = Vector<float, 2>;

constexpr int kBorder = -1;

int apply_address_mode(const Sampler& sampler, int axis, int index, int size) {
  const AddressMode mode = sampler.address_mode[axis];
  if (mode == AddressMode::kBorder) return index >= 0 && index < size ? index : kBorder;
  // Only normalised coordinates repeat.
  if (mode == AddressMode::kClamp || !sampler.normalized_coordinates)
    return clamp(index, 0, size - 1);
  const int period = mode == AddressMode::kWrap ? size : 2 * size;
  const int phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

// The two texels around a coordinate along one axis, and the weight of the second.
struct Span {
  int index[2];
  float weight;
};

Span span(const Sampler& sampler, int axis, float coordinate, int size, bool linear) {
  float position = sampler.normalized_coordinates ? coordinate * size : coordinate;
  if (linear) position -= 0.5F;
  position = __builtin_isnan(position) ? 0 : clamp(position, -0x1p30F, 0x1p30F);
  const float first = __builtin_floorf(position);
  // Hardware keeps eight bits of the fraction.
  const float weight = linear ? __builtin_rintf((position - first) * 256) / 256 : 0;
  return {{apply_address_mode(sampler, axis, static_cast<int>(first), size),
           apply_address_mode(sampler, axis, static_cast<int>(first) + 1, size)},
          weight};
}

Floats fetch(const Image& image, const Sampler& sampler, int x, int y, int z) {
  if (x != kBorder && y != kBorder && z != kBorder) return texel::read(image, x, y, z);
  const float* color = sampler.border_color;
  const Floats border = {color[0], color[1], color[2], color[3]};
  if (texel::reads_floats(image)) return border;
  return bits_as<Floats>(__builtin_convertvector(border, Vector<int, 4>));
}

[[gnu::noinline]] Floats sample(Descriptor i, Descriptor s, int axes, Floats point, float layer) {
  const Image& image = image_of(i);
  const Sampler& sampler = descriptor_as<Sampler>(s);
  const bool linear = sampler.filter_mode == FilterMode::kLinear && texel::reads_floats(image);
  const uint32_t sizes[] = {image.width, image.height, image.depth};
  Span spans[3] = {};
  spans[2].index[0] = static_cast<int>(clamp<float>(layer, 0, image.depth - 1));
  for (int axis = 0; axis < axes; ++axis) {
    spans[axis] = span(sampler, axis, point[axis], sizes[axis], linear);
  }
  if (!linear)
    return fetch(image, sampler, spans[0].index[0], spans[1].index[0], spans[2].index[0]);

  Floats sum = 0;
  for (int corner = 0; corner < 1 << axes; ++corner) {
    float weight = 1;
    int index[3];
    for (int axis = 0; axis < 3; ++axis) {
      const int side = corner >> axis & 1;
      index[axis] = spans[axis].index[side];
      weight *= side != 0 ? spans[axis].weight : 1 - spans[axis].weight;
    }
    if (weight != 0) sum += weight * fetch(image, sampler, index[0], index[1], index[2]);
  }
  return sum;
}

// The direction's longest component picks the face.
[[gnu::noinline]] Floats sample_cube(Descriptor i, Descriptor s, Floats direction, float layer) {
  const float x = direction.x, y = direction.y, z = direction.z;
  const float ax = __builtin_fabsf(x), ay = __builtin_fabsf(y), az = __builtin_fabsf(z);
  int face;
  Floats point = 0;
  if (az >= ax && az >= ay) {
    face = z < 0 ? 5 : 4;
    point.xy = Float2{z < 0 ? -x : x, -y} / az;
  } else if (ay >= ax) {
    face = y < 0 ? 3 : 2;
    point.xy = Float2{x, y < 0 ? -z : z} / ay;
  } else {
    face = x < 0 ? 1 : 0;
    point.xy = Float2{x < 0 ? z : -z, -y} / ax;
  }
  point = (point + 1) / 2;
  if (!descriptor_as<Sampler>(s).normalized_coordinates)
    point *= static_cast<float>(image_of(i).width);
  return sample(i, s, 2, point, layer * 6 + face);
}

// One channel of the four texels that linear filtering would blend.
[[gnu::noinline]] Floats gather(Descriptor i, Descriptor s, Float2 point, int channel) {
  const Image& image = image_of(i);
  const Sampler& sampler = descriptor_as<Sampler>(s);
  const Span x = span(sampler, 0, point.x, image.width, true);
  const Span y = span(sampler, 1, point.y, image.height, true);
  const auto at = [&](int column, int row) -> float {
    return fetch(image, sampler, x.index[column], y.index[row], 0)[channel];
  };
  return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

}  // namespace

extern "C" {

Floats __ockl_image_sample_1D(Descriptor i, Descriptor s, float x) { return sample(i, s, 1, x, 0); }
Floats __ockl_image_sample_1Da(Descriptor i, Descriptor s, Float2 c) {
  return sample(i, s, 1, c.x, c.y);
}
Floats __ockl_image_sample_2D(Descriptor i, Descriptor s, Float2 c) {
  return sample(i, s, 2, c.xyxy, 0);
}
Floats __ockl_image_sample_2Da(Descriptor i, Descriptor s, Floats c) {
  return sample(i, s, 2, c, c.z);
}
Floats __ockl_image_sample_3D(Descriptor i, Descriptor s, Floats c) {
  return sample(i, s, 3, c, 0);
}
Floats __ockl_image_sample_CM(Descriptor i, Descriptor s, Floats c) {
  return sample_cube(i, s, c, 0);
}
Floats __ockl_image_sample_CMa(Descriptor i, Descriptor s, Floats c) {
  return sample_cube(i, s, c, c.w);
}

Floats __ockl_image_gather4r_2D(Descriptor i, Descriptor s, Float2 c) { return gather(i, s, c, 0); }
Floats __ockl_image_gather4g_2D(Descriptor i, Descriptor s, Float2 c) { return gather(i, s, c, 1); }
Floats __ockl_image_gather4b_2D(Descriptor i, Descriptor s, Float2 c) { return gather(i, s, c, 2); }
Floats __ockl_image_gather4a_2D(Descriptor i, Descriptor s, Float2 c) { return gather(i, s, c, 3); }

// An image has a single level, so any level of detail and any gradient select it.
#define HIT_SAMPLE_LOD(shape, Point)                                                   \
  Floats __ockl_image_sample_lod_##shape(Descriptor i, Descriptor s, Point c, float) { \
    return __ockl_image_sample_##shape(i, s, c);                                       \
  }
#define HIT_SAMPLE_GRAD(shape, Point, Slope)                                                   \
  Floats __ockl_image_sample_grad_##shape(Descriptor i, Descriptor s, Point c, Slope, Slope) { \
    return __ockl_image_sample_##shape(i, s, c);                                               \
  }

HIT_SAMPLE_LOD(1D, float)
HIT_SAMPLE_LOD(1Da, Float2)
HIT_SAMPLE_LOD(2D, Float2)
HIT_SAMPLE_LOD(2Da, Floats)
HIT_SAMPLE_LOD(3D, Floats)
HIT_SAMPLE_LOD(CM, Floats)
HIT_SAMPLE_LOD(CMa, Floats)
HIT_SAMPLE_GRAD(1D, float, float)
HIT_SAMPLE_GRAD(1Da, Float2, float)
HIT_SAMPLE_GRAD(2D, Float2, Float2)
HIT_SAMPLE_GRAD(2Da, Floats, Float2)
HIT_SAMPLE_GRAD(3D, Floats, Floats)

}  // extern "C"
