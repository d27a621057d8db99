// What compare_arrays.h must know of a type of number: its values, and how they are spaced.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace hit {

enum class Kind { Finite, Infinite, NotANumber };

// By its bits, since -ffast-math makes std::isnan false.
inline Kind kindOf(long double number) {
  const volatile double hidden = static_cast<double>(number);
  const double narrow = hidden;
  uint64_t bits = 0;
  std::memcpy(&bits, &narrow, sizeof bits);
  const uint64_t magnitude = bits << 1, infinity = uint64_t{0x7FF} << 53;
  return magnitude < infinity    ? Kind::Finite
         : magnitude == infinity ? Kind::Infinite
                                 : Kind::NotANumber;
}

// A binary format, whose values lie twice as far apart in each power of two.
struct NumberFormat {
  int digits;
  int leastExponent;  // Of the smallest positive value.

  // Enough to tell any two of its values apart.
  int decimalDigits() const { return 2 + digits * 30103 / 100000; }

  // How many values lie between the two, plus one. What the format can't hold gives a fraction.
  long double stepsBetween(long double a, long double b) const {
    if ((a < 0) != (b < 0)) return stepsApart(std::fabs(a), 0) + stepsApart(std::fabs(b), 0);
    return stepsApart(std::fabs(a), std::fabs(b));
  }

 private:
  int exponentOfStep(long double size) const {
    return size == 0 ? leastExponent : std::max(std::ilogb(size) - (digits - 1), leastExponent);
  }

  long double stepsApart(long double a, long double b) const {
    const int ofA = exponentOfStep(a), ofB = exponentOfStep(b);
    const long double between = std::ldexp(static_cast<long double>(ofA - ofB), digits - 1);
    return std::fabs(between + (std::ldexp(a, -ofA) - std::ldexp(b, -ofB)));
  }
};

template <typename T, bool = std::is_arithmetic<T>::value>
struct Number {
  static long double value(T number) { return static_cast<long double>(number); }

  static NumberFormat format() {
    using Limits = std::numeric_limits<T>;
    if (Limits::is_integer) return {Limits::digits, 0};
    return {Limits::digits, Limits::min_exponent - Limits::digits};
  }
};

// Half, bfloat16 and their like have many names and slow headers, and no numeric_limits. So we name
// none of them, and find out which values they hold by trying.
template <typename T>
struct Number<T, false> {
  static_assert(sizeof(T) <= 2, "compare vectors, complex numbers and structs by their members");

  static long double value(const T& number) { return static_cast<float>(number); }

  static NumberFormat format() {
    NumberFormat found = {1, 0};
    while (found.digits < 16 && holds(1 + std::ldexp(1.0F, -found.digits))) ++found.digits;
    while (found.leastExponent > -149 && holds(std::ldexp(1.0F, found.leastExponent - 1))) {
      --found.leastExponent;
    }
    return found;
  }

 private:
  static bool holds(float number) { return number > 0 && value(static_cast<T>(number)) == number; }
};

}  // namespace hit
