// Operations that IEEE 754 defines exactly match the host, also on ties, infinities and NaN.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "evaluate.h"

DEVICE_FUNCTION(Divide, 3 / x);
DEVICE_FUNCTION(Fma, fma(x, x, static_cast<T>(-1)));
DEVICE_FUNCTION(Floor, floor(x));
DEVICE_FUNCTION(Ceil, ceil(x));
DEVICE_FUNCTION(Trunc, trunc(x));
DEVICE_FUNCTION(Round, round(x));
DEVICE_FUNCTION(Rint, rint(x));
DEVICE_FUNCTION(Fmod, fmod(x, static_cast<T>(0.7)));
DEVICE_FUNCTION(Fmax, fmax(x, static_cast<T>(1)));
DEVICE_FUNCTION(Ldexp, ldexp(x, -10));
DEVICE_FUNCTION(Sign, copysign(static_cast<T>(1), x));
DEVICE_FUNCTION(Kind, isnan(x) ? 1 : isinf(x) ? 2 : isfinite(x) ? 3 : 4);

template <typename T>
void checkType() {
  using Limits = std::numeric_limits<T>;
  auto inputs = randomBetween<T>(200, -50, 50);
  inputs.insert(inputs.end(),
                {0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 1 + Limits::epsilon(), Limits::min(),
                 Limits::max(), Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()});

  checkFunction<Divide>(inputs, [](T x) { return 3 / x; });
  checkFunction<Fma>(inputs, [](T x) { return std::fma(x, x, T{-1}); });
  checkFunction<Floor>(inputs, [](T x) { return std::floor(x); });
  checkFunction<Ceil>(inputs, [](T x) { return std::ceil(x); });
  checkFunction<Trunc>(inputs, [](T x) { return std::trunc(x); });
  checkFunction<Round>(inputs, [](T x) { return std::round(x); });
  checkFunction<Rint>(inputs, [](T x) { return std::rint(x); });
  checkFunction<Fmod>(inputs, [](T x) { return std::fmod(x, static_cast<T>(0.7)); });
  checkFunction<Fmax>(inputs, [](T x) { return std::fmax(x, T{1}); });
  checkFunction<Ldexp>(inputs, [](T x) { return std::ldexp(x, -10); });
  checkFunction<Sign>(inputs, [](T x) { return std::copysign(T{1}, x); });
  checkFunction<Kind>(inputs, [](T x) { return std::isnan(x) ? 1 : std::isinf(x) ? 2 : 3; });
}

int main() {
  checkType<float>();
  checkType<double>();
  passed();
}
