// The GPU's exponentials and logarithms of a float. They are plain arithmetic, so that they
// vectorise, and work in doubles, so that the one rounding at the end is nearly always correct.
#include "devicelib/context.h"

#pragma clang fp contract(on)

namespace {

constexpr double kLn2 = 0.693147180559945309417;
constexpr double kLn10 = 2.302585092994045684018;

float two_to_the(double x) {
  constexpr double kBeyondAnyFloat = 200;
  // A sum with this is rounded to a whole number, which its lowest bits then hold.
  constexpr double kRounder = 0x1.8p52;
  x = clamp(x, -kBeyondAnyFloat, kBeyondAnyFloat);
  const double whole = x + kRounder;
  const double rest = (x - (whole - kRounder)) * kLn2;
  // Taylor's series for e to the `rest`, whose next term is below 2^-37.
  double coefficient = 1.0 / (9 * 8 * 7 * 6 * 5 * 4 * 3 * 2);
  double sum = coefficient;
#pragma unroll
  for (int power = 9; power > 0; --power) {
    coefficient *= power;
    sum = sum * rest + (power == 1 ? 1 : coefficient);
  }
  return static_cast<float>(sum * bits_as<double>((bits_as<uint64_t>(whole) + 1023) << 52));
}

float logarithm(float x, double ln_of_base) {
  // x is a mantissa between the roots of 1/2 and 2, times a power of two.
  constexpr double kRootOfHalf = 0.707106781186547524401;
  const auto bits = bits_as<uint64_t>(static_cast<double>(x));
  const int exponent = static_cast<int32_t>((bits - bits_as<uint64_t>(kRootOfHalf)) >> 32) >> 20;
  const auto mantissa = bits_as<double>(bits - (static_cast<uint64_t>(exponent) << 52));
  // The series of 2 artanh(s), whose next term is below 2^-39 of the sum.
  const double s = (mantissa - 1) / (mantissa + 1);
  double sum = 2.0 / 13;
#pragma unroll
  for (int power = 11; power > 0; power -= 2) sum = sum * (s * s) + 2.0 / power;
  const auto result =
      static_cast<float>(sum * s * (1 / ln_of_base) + exponent * (kLn2 / ln_of_base));
  const float otherwise = x == 0 ? -__builtin_inff() : x < 0 ? __builtin_nanf("") : x;
  return x > 0 && x < __builtin_inff() ? result : otherwise;
}

}  // namespace

extern "C" {

float __hit_exp2_f32(float x) { return two_to_the(x); }
float __hit_exp_f32(float x) { return two_to_the(x * (1 / kLn2)); }
float __hit_exp10_f32(float x) { return two_to_the(x * (kLn10 / kLn2)); }

float __hit_log2_f32(float x) { return logarithm(x, kLn2); }
float __hit_log_f32(float x) { return logarithm(x, 1); }
float __hit_log10_f32(float x) { return logarithm(x, kLn10); }

float __hit_amdgcn_exp2_f32(float x) { return __hit_exp2_f32(x); }
float __hit_amdgcn_log_f32(float x) { return __hit_log2_f32(x); }

}  // extern "C"
