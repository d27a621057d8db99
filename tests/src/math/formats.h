// Floating-point formats narrower than float: what their bits mean, and how floats round to them.
#pragma once

#include "evaluate.h"

struct Format {
  enum Specials { kInfinitiesAndNans, kNansOnly, kNegativeZeroIsNan };

  int width;
  int fractionBits;
  int bias;
  int largest;  // The bits of the largest finite value.
  Specials specials;

  int signBit() const { return 1 << (width - 1); }

  float valueOf(int bits) const {
    const int magnitude = bits & ~signBit();
    const float sign = bits & signBit() ? -1 : 1;
    if (specials == kNegativeZeroIsNan && bits == signBit()) return NAN;
    if (specials == kInfinitiesAndNans && magnitude == largest + 1) return sign * INFINITY;
    if (magnitude > largest) return NAN;
    const int exponent = std::max(magnitude >> fractionBits, 1);
    const int significand = magnitude - ((exponent - 1) << fractionBits);
    return sign * std::ldexp(significand, exponent - bias - fractionBits);
  }

  // Right only for results in the normal range.
  float round(double exact) const {
    int exponent = 0;
    const double fraction = std::frexp(exact, &exponent);
    const int digits = fractionBits + 1;
    return std::ldexp(std::rint(std::ldexp(fraction, digits)), exponent - digits);
  }
};

constexpr Format kHalf{16, 10, 15, 0x7BFF, Format::kInfinitiesAndNans};
constexpr Format kBfloat16{16, 7, 127, 0x7F7F, Format::kInfinitiesAndNans};

// `Widen` turns each bit pattern into the float that it stands for.
template <typename Widen>
void checkWidening(const Format& format, bool withInfinities = true) {
  std::vector<uint16_t> patterns;
  for (int bits = 0; bits < 1 << format.width; ++bits) {
    if (withInfinities || !std::isinf(format.valueOf(bits))) patterns.push_back(bits);
  }
  checkFunction<Widen>(patterns, [&](int bits) { return format.valueOf(bits); });
}

// `Narrow` gives the bits of the nearest value, and of the even one at each midpoint between two.
template <typename Narrow>
void checkRounding(const Format& format) {
  for (const int sign : {0, format.signBit()}) {
    trying("%s of %s values", Narrow::kText, sign ? "negative" : "positive");
    std::vector<float> inputs;
    std::vector<int> expected;
    for (int bits = 0; bits < format.largest; ++bits) {
      const float size = format.valueOf(bits) / 2 + format.valueOf(bits + 1) / 2;
      const float tie = sign ? -size : size;
      inputs.insert(inputs.end(), {std::nextafter(tie, 0.0f), tie, std::nextafter(tie, 2 * tie)});
      for (const int nearest : {bits, bits + bits % 2, bits + 1}) {
        const bool isUnsigned = nearest == 0 && format.specials == Format::kNegativeZeroIsNan;
        expected.push_back(isUnsigned ? 0 : sign | nearest);
      }
    }
    CHECK_EQ(mapOnDevice<int>(inputs, Narrow{}), expected);
  }
}
