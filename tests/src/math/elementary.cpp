// Elementary functions are within a few units in the last place of the host's wider results.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "evaluate.h"

DEVICE_FUNCTION(Sin, sin(x));
DEVICE_FUNCTION(Cos, cos(x));
DEVICE_FUNCTION(Atan, atan(x));
DEVICE_FUNCTION(Exp, exp(x));
DEVICE_FUNCTION(Log, log(x));
DEVICE_FUNCTION(Pow, pow(x, static_cast<T>(2.5)));
DEVICE_FUNCTION(Cbrt, cbrt(x));
DEVICE_FUNCTION(Rsqrt, rsqrt(x));
DEVICE_FUNCTION(Erf, erf(x));

template <typename T>
void checkType() {
  const double tolerance = 6 * std::numeric_limits<T>::epsilon();
  const auto small = randomBetween<T>(300, -20, 20);
  const auto positive = mapOnHost(small, [](T x) { return std::exp(x); });
  auto angles = small;
  angles.insert(angles.end(), {0, 1e-20, 355, 1e6, 1e22});  // The large ones need exact reduction.

  checkFunction<Sin>(
      angles, [](T x) -> T { return sinl(x); }, tolerance);
  checkFunction<Cos>(
      angles, [](T x) -> T { return cosl(x); }, tolerance);
  checkFunction<Atan>(
      angles, [](T x) -> T { return atanl(x); }, tolerance);
  checkFunction<Exp>(
      small, [](T x) -> T { return expl(x); }, tolerance);
  checkFunction<Log>(
      positive, [](T x) -> T { return logl(x); }, tolerance);
  checkFunction<Pow>(
      positive, [](T x) -> T { return powl(x, 2.5); }, tolerance);
  checkFunction<Cbrt>(
      small, [](T x) -> T { return cbrtl(x); }, tolerance);
  checkFunction<Rsqrt>(
      positive, [](T x) -> T { return 1 / sqrtl(x); }, tolerance);
  checkFunction<Erf>(
      small, [](T x) -> T { return erfl(x); }, tolerance);
}

int main() {
  checkType<float>();
  checkType<double>();
  passed();
}
