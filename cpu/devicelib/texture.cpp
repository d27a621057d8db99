// Samples textures: addressing, filtering, layers, levels and cube maps.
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

// Hardware keeps eight bits of a weight.
float coarse_fraction(float fraction) { return __builtin_rintf(fraction * 256) / 256; }

Span span(const Sampler& sampler, int axis, float coordinate, int size, bool linear) {
  float position = sampler.normalized_coordinates ? coordinate * size : coordinate;
  if (linear) position -= 0.5F;
  position = __builtin_isnan(position) ? 0 : clamp(position, -0x1p30F, 0x1p30F);
  const float first = __builtin_floorf(position);
  const float weight = linear ? coarse_fraction(position - first) : 0;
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

[[gnu::noinline]] Floats sample_level(const Image& image, const Sampler& sampler, int axes,
                                      Floats point, float layer) {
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

Floats size_of(const Image& image) {
  return __builtin_convertvector(Vector<uint32_t, 4>{image.width, image.height, image.depth, 1},
                                 Floats);
}

// `detail` is the level that is asked for, which may lie between two.
[[gnu::noinline]] Floats sample_levels(const Image& image, const Sampler& sampler, int axes,
                                       Floats point, float layer, float detail) {
  if (image.last_level == 0) return sample_level(image, sampler, axes, point, layer);
  const auto at = [&](float number) {
    const Image& level = image.levels[static_cast<int>(number)];
    const Floats scale = sampler.normalized_coordinates ? 1 : size_of(level) / size_of(image);
    return sample_level(level, sampler, axes, point * scale, layer);
  };
  detail = __builtin_fmaxf(detail + sampler.level_bias, sampler.least_level);
  detail = clamp<float>(__builtin_fminf(detail, sampler.most_level), 0, image.last_level);
  if (!sampler.blends_levels || !texel::reads_floats(image)) {
    return at(__builtin_floorf(detail + 0.5F));
  }
  const float first = __builtin_floorf(detail), weight = coarse_fraction(detail - first);
  return weight == 0 ? at(first) : (1 - weight) * at(first) + weight * at(first + 1);
}

Floats sample(Descriptor i, Descriptor s, int axes, Floats point, float layer, float detail) {
  return sample_levels(image_of(i), descriptor_as<Sampler>(s), axes, point, layer, detail);
}

// The level at which the longer of two steps is one texel.
[[gnu::noinline]] float detail_for(Descriptor i, Descriptor s, Floats across, Floats down) {
  const Floats scale = descriptor_as<Sampler>(s).normalized_coordinates ? size_of(image_of(i)) : 1;
  const auto square = [&](Floats step) {
    step *= scale;
    return step.x * step.x + step.y * step.y + step.z * step.z;
  };
  return __builtin_log2f(__builtin_fmaxf(square(across), square(down))) / 2;
}

Floats widened(float step) { return {step, 0, 0, 0}; }
Floats widened(Float2 step) { return {step.x, step.y, 0, 0}; }
Floats widened(Floats step) { return step; }

// The direction's longest component picks the face.
[[gnu::noinline]] Floats sample_cube(Descriptor i, Descriptor s, Floats direction, float layer,
                                     float detail) {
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
  // A face has no outside, so the address modes don't apply.
  Sampler sampler = descriptor_as<Sampler>(s);
  sampler.normalized_coordinates = true;
  sampler.address_mode[0] = sampler.address_mode[1] = AddressMode::kClamp;
  return sample_levels(image_of(i), sampler, 2, (point + 1) / 2, layer * 6 + face, detail);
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

Floats __ockl_image_sample_lod_1D(Descriptor i, Descriptor s, float x, float detail) {
  return sample(i, s, 1, x, 0, detail);
}
Floats __ockl_image_sample_lod_1Da(Descriptor i, Descriptor s, Float2 c, float detail) {
  return sample(i, s, 1, c.x, c.y, detail);
}
Floats __ockl_image_sample_lod_2D(Descriptor i, Descriptor s, Float2 c, float detail) {
  return sample(i, s, 2, c.xyxy, 0, detail);
}
Floats __ockl_image_sample_lod_2Da(Descriptor i, Descriptor s, Floats c, float detail) {
  return sample(i, s, 2, c, c.z, detail);
}
Floats __ockl_image_sample_lod_3D(Descriptor i, Descriptor s, Floats c, float detail) {
  return sample(i, s, 3, c, 0, detail);
}
Floats __ockl_image_sample_lod_CM(Descriptor i, Descriptor s, Floats c, float detail) {
  return sample_cube(i, s, c, 0, detail);
}
Floats __ockl_image_sample_lod_CMa(Descriptor i, Descriptor s, Floats c, float detail) {
  return sample_cube(i, s, c, c.w, detail);
}

Floats __ockl_image_gather4r_2D(Descriptor i, Descriptor s, Float2 c) { return gather(i, s, c, 0); }
Floats __ockl_image_gather4g_2D(Descriptor i, Descriptor s, Float2 c) { return gather(i, s, c, 1); }
Floats __ockl_image_gather4b_2D(Descriptor i, Descriptor s, Float2 c) { return gather(i, s, c, 2); }
Floats __ockl_image_gather4a_2D(Descriptor i, Descriptor s, Float2 c) { return gather(i, s, c, 3); }

#define HIT_SAMPLE(shape, Point)                                            \
  Floats __ockl_image_sample_##shape(Descriptor i, Descriptor s, Point c) { \
    return __ockl_image_sample_lod_##shape(i, s, c, 0);                     \
  }
#define HIT_SAMPLE_GRAD(shape, Point, Slope)                                                     \
  Floats __ockl_image_sample_grad_##shape(Descriptor i, Descriptor s, Point c, Slope dx,         \
                                          Slope dy) {                                            \
    return __ockl_image_sample_lod_##shape(i, s, c, detail_for(i, s, widened(dx), widened(dy))); \
  }

HIT_SAMPLE(1D, float)
HIT_SAMPLE(1Da, Float2)
HIT_SAMPLE(2D, Float2)
HIT_SAMPLE(2Da, Floats)
HIT_SAMPLE(3D, Floats)
HIT_SAMPLE(CM, Floats)
HIT_SAMPLE(CMa, Floats)
HIT_SAMPLE_GRAD(1D, float, float)
HIT_SAMPLE_GRAD(1Da, Float2, float)
HIT_SAMPLE_GRAD(2D, Float2, Float2)
HIT_SAMPLE_GRAD(2Da, Floats, Float2)
HIT_SAMPLE_GRAD(3D, Floats, Floats)

}  // extern "C"
