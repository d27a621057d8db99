// The fast, approximate functions are close on the ranges for which they are meant.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "evaluate.h"

DEVICE_FUNCTION(Sin, __sinf(x));
DEVICE_FUNCTION(Cos, __cosf(x));
DEVICE_FUNCTION(Exp, __expf(x));
DEVICE_FUNCTION(Log, __logf(x));
DEVICE_FUNCTION(Log2, __log2f(x));
DEVICE_FUNCTION(Divide, __fdividef(3, x));
DEVICE_FUNCTION(Saturate, __saturatef(x));

int main() {
  const double tolerance = 1e-5;
  const auto angles = randomBetween(200, 0.2f, 1.3f);
  const auto large = randomBetween(200, 2.0f, 1e6f);
  const auto small = randomBetween(200, -3.0f, 3.0f);
  checkFunction<Sin>(
      angles, [](float x) { return std::sin(x); }, tolerance);
  checkFunction<Cos>(
      angles, [](float x) { return std::cos(x); }, tolerance);
  checkFunction<Exp>(
      small, [](float x) { return std::exp(x); }, tolerance);
  checkFunction<Log>(
      large, [](float x) { return std::log(x); }, tolerance);
  checkFunction<Log2>(
      large, [](float x) { return std::log2(x); }, tolerance);
  checkFunction<Divide>(
      large, [](float x) { return 3 / x; }, tolerance);
  checkFunction<Saturate>(small, [](float x) { return x < 0 ? 0 : x > 1 ? 1 : x; });
  passed();
}
