// Arithmetic on halves, alone and in pairs, rounds each result to 11 bits.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include <hip/hip_fp16.h>

#include "formats.h"

__device__ __half toHalf(float x) { return __float2half(x); }

__device__ __half2 pairProduct(float x) {
  return __hmul2(__floats2half2_rn(x, 5), __floats2half2_rn(3, -x));
}

DEVICE_FUNCTION(Add, __half2float(__hadd(toHalf(x), toHalf(100))));
DEVICE_FUNCTION(Multiply, __half2float(__hmul(toHalf(x), toHalf(x))));
DEVICE_FUNCTION(Fma, __half2float(__hfma(toHalf(x), toHalf(x), toHalf(-1))));
DEVICE_FUNCTION(Less, __hlt(toHalf(x), toHalf(2)) ? 1 : 0);
DEVICE_FUNCTION(Low, __low2float(pairProduct(x)));
DEVICE_FUNCTION(High, __high2float(pairProduct(x)));

int main() {
  // Multiples of 1/64 up to 16, which halves hold exactly.
  const auto inputs = tabulate(2049, [](int i) { return (i - 1024) / 64.0f; });
  checkFunction<Add>(inputs, [](double x) { return kHalf.round(x + 100); });
  checkFunction<Multiply>(inputs, [](double x) { return kHalf.round(x * x); });
  checkFunction<Fma>(inputs, [](double x) { return kHalf.round(x * x - 1); });
  checkFunction<Less>(inputs, [](double x) { return x < 2 ? 1 : 0; });
  checkFunction<Low>(inputs, [](double x) { return kHalf.round(3 * x); });
  checkFunction<High>(inputs, [](double x) { return kHalf.round(-5 * x); });
  passed();
}
