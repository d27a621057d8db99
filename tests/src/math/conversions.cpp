// Conversions to integers round as their names say, and reinterpretations keep every bit.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "evaluate.h"

DEVICE_FUNCTION(Nearest, __float2int_rn(x));
DEVICE_FUNCTION(Down, __float2int_rd(x));
DEVICE_FUNCTION(Up, __float2int_ru(x));
DEVICE_FUNCTION(TowardZero, __float2int_rz(x));
DEVICE_FUNCTION(Bits, __float_as_uint(x));
DEVICE_FUNCTION(NearestLong, __double2ll_rn(x));
DEVICE_FUNCTION(SwapHalves, __double_as_longlong(__hiloint2double(__double2loint(x) & 0x3FFFFFFF,
                                                                  __double2hiint(x))));

int main() {
  auto floats = randomBetween(200, -1e4f, 1e4f);
  floats.insert(floats.end(), {-2.5f, -1.5f, -0.5f, -0.0f, 0.5f, 1.5f, 2.5f, 2e9f, -2e9f});
  checkFunction<Nearest>(floats, [](float x) { return static_cast<int>(std::rint(x)); });
  checkFunction<Down>(floats, [](float x) { return static_cast<int>(std::floor(x)); });
  checkFunction<Up>(floats, [](float x) { return static_cast<int>(std::ceil(x)); });
  checkFunction<TowardZero>(floats, [](float x) { return static_cast<int>(x); });
  checkFunction<Bits>(floats, bitCast<uint32_t, float>);

  const auto doubles = randomBetween(200, -1e14, 1e14);
  checkFunction<NearestLong>(doubles, [](double x) { return std::llrint(x); });
  checkFunction<SwapHalves>(doubles, [](double x) {
    const auto word = bitCast<uint64_t>(x);
    return (word & 0x3FFFFFFF) << 32 | word >> 32;
  });
  passed();
}
