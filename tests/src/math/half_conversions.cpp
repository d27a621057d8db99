// Every half converts to the float that it stands for, and floats round to the nearest even half.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include <hip/hip_fp16.h>

#include "evaluate.h"

DEVICE_FUNCTION(Widen, __half2float(__ushort_as_half(x)));
DEVICE_FUNCTION(Narrow, __half_as_ushort(__float2half(x)));

constexpr uint16_t kInfinity = 0x7C00;

float valueOf(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const float sign = bits >> 15 ? -1 : 1;
  if (exponent == 31) return fraction == 0 ? sign * INFINITY : NAN;
  return sign *
         (exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25));
}

int main() {
  checkFunction<Widen>(countUp<uint16_t>(65536), valueOf);

  // Around the midpoint between each half and the next.
  std::vector<float> inputs = {65519, 65520, 1e10, -1e10};
  std::vector<int> expected = {kInfinity - 1, kInfinity, kInfinity, 0x8000 | kInfinity};
  for (int bits = 0; bits + 1 < kInfinity; ++bits) {
    const float tie = (valueOf(bits) + valueOf(bits + 1)) / 2;
    inputs.insert(inputs.end(), {std::nextafter(tie, 0.0f), tie, std::nextafter(tie, 1e9f)});
    expected.insert(expected.end(), {bits, bits + bits % 2, bits + 1});
  }
  CHECK_EQ(mapOnDevice<uint16_t>(inputs, Narrow{}), expected);
  passed();
}
