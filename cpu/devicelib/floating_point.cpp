// The GPU instructions that ROCm's math library, ocml, is written in. Where the GPU's is an
// approximation, ours is rounded correctly or nearly so.
#include "devicelib/context.h"

namespace {

using Half = _Float16;

constexpr int kMantissaBits = 52;
constexpr int kExponentBias = 1023;
constexpr uint64_t kExponentMask = uint64_t{0x7ff} << kMantissaBits;
constexpr float kTwoPi = 6.28318530717958647692F;

double power_of_two(int exponent) {
  return bits_as<double>(static_cast<uint64_t>(exponent + kExponentBias) << kMantissaBits);
}

int biased_exponent(double x) { return (bits_as<uint64_t>(x) & kExponentMask) >> kMantissaBits; }
bool has_exponent(double x) { return x != 0 && __builtin_isfinite(x); }

// Scales in steps that can't overflow, and such that only the last one rounds.
double scale(double x, int exponent) {
  constexpr int kUp = 1023;
  constexpr int kDown = -1022 + kMantissaBits + 1;
  for (int step = 0; step < 2; ++step) {
    const int part = exponent > kUp ? kUp : exponent < -1022 ? kDown : 0;
    x *= power_of_two(part);
    exponent -= part;
  }
  return x * power_of_two(clamp(exponent, -1022, kUp));
}

// For a float or a half, whose whole range lies well inside a double's.
double scale_narrow(double x, int exponent) { return x * power_of_two(clamp(exponent, -400, 400)); }

int exponent_of(double x) {
  if (!has_exponent(x)) return 0;
  const int shift = biased_exponent(x) == 0 ? 64 : 0;
  return biased_exponent(x * power_of_two(shift)) - (kExponentBias - 1) - shift;
}

double mantissa_of(double x) {
  if (!has_exponent(x)) return x;
  const double normal = biased_exponent(x) == 0 ? x * power_of_two(64) : x;
  return bits_as<double>((bits_as<uint64_t>(normal) & ~kExponentMask) | bits_as<uint64_t>(0.5));
}

// The mask's bits: signalling NaN, quiet NaN, then -inf, -normal, -subnormal, -0, +0 ... +inf.
template <int kMantissa, typename Bits>
bool in_class(Bits bits, uint32_t mask) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  constexpr Bits kSmallestNormal = Bits{1} << kMantissa;
  constexpr Bits kInfinity = kSign - kSmallestNormal;
  const Bits magnitude = bits & ~kSign;
  const auto wants = [&](int negative_bit) {
    return (mask >> (bits & kSign ? negative_bit : 11 - negative_bit) & 1) != 0;
  };
  if (magnitude > kInfinity) return (mask & (magnitude & kSmallestNormal / 2 ? 2 : 1)) != 0;
  if (magnitude == kInfinity) return wants(2);
  if (magnitude >= kSmallestNormal) return wants(3);
  return magnitude != 0 ? wants(4) : wants(5);
}

template <typename T>
T below(T x, T limit) {
  return x > limit ? limit : x;
}

// The first 1,280 bits after the point of 2/pi.
constexpr uint64_t kTwoOverPi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab, 0xf0cfbc209af4361d};

uint64_t two_over_pi_word(uint32_t index) {
  return index < sizeof kTwoOverPi / sizeof *kTwoOverPi ? kTwoOverPi[index] : 0;
}

}  // namespace

extern "C" {

double __hit_amdgcn_rcp_f64(double x) { return 1 / x; }
float __hit_amdgcn_rcp_f32(float x) { return 1 / x; }
Half __hit_amdgcn_rcp_f16(Half x) { return static_cast<Half>(1.0F / x); }

double __hit_amdgcn_rsq_f64(double x) { return 1 / __builtin_sqrt(x); }
float __hit_amdgcn_rsq_f32(float x) { return static_cast<float>(1 / __builtin_sqrt(x)); }
Half __hit_amdgcn_rsq_f16(Half x) { return static_cast<Half>(1 / __builtin_sqrtf(x)); }

double __hit_amdgcn_sqrt_f64(double x) { return __builtin_sqrt(x); }
float __hit_amdgcn_sqrt_f32(float x) { return __builtin_sqrtf(x); }
Half __hit_amdgcn_sqrt_f16(Half x) { return static_cast<Half>(__builtin_sqrtf(x)); }

// The argument counts whole turns.
float __hit_amdgcn_sin_f32(float x) { return __builtin_sinf(x * kTwoPi); }
float __hit_amdgcn_cos_f32(float x) { return __builtin_cosf(x * kTwoPi); }

double __hit_amdgcn_ldexp_f64(double x, int exponent) { return scale(x, exponent); }
float __hit_amdgcn_ldexp_f32(float x, int exponent) { return scale_narrow(x, exponent); }
Half __hit_amdgcn_ldexp_f16(Half x, int exponent) { return scale_narrow(x, exponent); }

// Newer releases of ocml use LLVM's own intrinsic, which would become a call to the C library.
double __hit_ldexp_f64_i32(double x, int exponent) { return scale(x, exponent); }
float __hit_ldexp_f32_i32(float x, int exponent) { return scale_narrow(x, exponent); }

double __hit_amdgcn_frexp_mant_f64(double x) { return mantissa_of(x); }
float __hit_amdgcn_frexp_mant_f32(float x) { return mantissa_of(x); }
Half __hit_amdgcn_frexp_mant_f16(Half x) { return mantissa_of(x); }

int32_t __hit_amdgcn_frexp_exp_i32_f64(double x) { return exponent_of(x); }
int32_t __hit_amdgcn_frexp_exp_i32_f32(float x) { return exponent_of(x); }
int16_t __hit_amdgcn_frexp_exp_i16_f16(Half x) { return exponent_of(x); }

bool __hit_amdgcn_class_f64(double x, uint32_t mask) {
  return in_class<52>(bits_as<uint64_t>(x), mask);
}
bool __hit_amdgcn_class_f32(float x, uint32_t mask) {
  return in_class<23>(bits_as<uint32_t>(x), mask);
}
bool __hit_amdgcn_class_f16(Half x, uint32_t mask) {
  return in_class<10>(bits_as<uint16_t>(x), mask);
}

double __hit_amdgcn_fract_f64(double x) {
  return below(x - __builtin_floor(x), 0x1.fffffffffffffp-1);
}
float __hit_amdgcn_fract_f32(float x) { return below(x - __builtin_floorf(x), 0x1.fffffep-1F); }
Half __hit_amdgcn_fract_f16(Half x) { return below(x - __builtin_floorf(x), 0x1.ffcp-1F); }

// Subnormal numbers are kept, so every number is already canonical.
double __hit_canonicalize_f64(double x) { return x; }
float __hit_canonicalize_f32(float x) { return x; }
Half __hit_canonicalize_f16(Half x) { return x; }

float __hit_amdgcn_fmed3_f32(float a, float b, float c) {
  if (__builtin_isnan(a) || __builtin_isnan(b) || __builtin_isnan(c)) {
    return __builtin_fminf(__builtin_fminf(a, b), c);
  }
  return a < b ? clamp(c, a, b) : clamp(c, b, a);
}

Half __hit_amdgcn_fmed3_f16(Half a, Half b, Half c) { return __hit_amdgcn_fmed3_f32(a, b, c); }

float __hit_amdgcn_fdot2(Vector<Half, 2> a, Vector<Half, 2> b, float c, bool saturate) {
  const float sum = static_cast<float>(a.x) * b.x + static_cast<float>(a.y) * b.y + c;
  return saturate ? clamp(sum, 0.0F, 1.0F) : sum;
}

// 53 bits of 2/pi, from where they begin to matter in reducing x to one turn.
double __hit_amdgcn_trig_preop_f64(double x, uint32_t segment) {
  const int exponent = biased_exponent(x);
  const int skipped = static_cast<int>(segment % 32) * 53 + (exponent > 1077 ? exponent - 1077 : 0);
  const uint64_t high = two_over_pi_word(skipped / 64);
  const uint64_t low = two_over_pi_word(skipped / 64 + 1);
  const uint64_t bits = high << skipped % 64 | low >> 1 >> (63 - skipped % 64);
  return scale(static_cast<double>(bits >> 11), -53 - skipped + (exponent >= 1968 ? 128 : 0));
}

}  // extern "C"
