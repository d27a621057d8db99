// bfloat16 keeps the top half of a float: conversions and arithmetic round to its 8 bits.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "formats.h"

#if HAS_BF16
#include <hip/hip_bf16.h>
#endif

__device__ bool available = HAS_BF16;

#if HAS_BF16
#define BF16_FUNCTION DEVICE_FUNCTION

__device__ __hip_bfloat16 narrow(float x) { return __float2bfloat16(x); }
__device__ float widen(__hip_bfloat16 x) { return __bfloat162float(x); }
__device__ __hip_bfloat162 pairProduct(float x) {
  return __hmul2(__halves2bfloat162(narrow(x), narrow(5)),
                 __halves2bfloat162(narrow(3), narrow(-x)));
}
#else
#define BF16_FUNCTION(name, ...) DEVICE_FUNCTION(name, x)
#endif

BF16_FUNCTION(Widen, widen(bitCast<__hip_bfloat16>(x)));
BF16_FUNCTION(Narrow, bitCast<uint16_t>(narrow(x)));
BF16_FUNCTION(Add, widen(__hadd(narrow(x), narrow(100))));
BF16_FUNCTION(Multiply, widen(__hmul(narrow(x), narrow(x))));
BF16_FUNCTION(Fma, widen(__hfma(narrow(x), narrow(x), narrow(-1))));
BF16_FUNCTION(Less, __hlt(narrow(x), narrow(2)) ? 1 : 0);
BF16_FUNCTION(Low, widen(pairProduct(x).x));
BF16_FUNCTION(High, widen(pairProduct(x).y));

int main() {
  requireInKernels(available, "__hip_bfloat16");
  checkWidening<Widen>(kBfloat16);
  checkRounding<Narrow>(kBfloat16);

  // Multiples of 1/16 up to 16, which 8 bits hold exactly.
  const auto inputs = tabulate(513, [](int i) { return (i - 256) / 16.0f; });
  checkFunction<Add>(inputs, [](double x) { return kBfloat16.round(x + 100); });
  checkFunction<Multiply>(inputs, [](double x) { return kBfloat16.round(x * x); });
  checkFunction<Fma>(inputs, [](double x) { return kBfloat16.round(x * x - 1); });
  checkFunction<Less>(inputs, [](double x) { return x < 2 ? 1 : 0; });
  checkFunction<Low>(inputs, [](double x) { return kBfloat16.round(3 * x); });
  checkFunction<High>(inputs, [](double x) { return kBfloat16.round(-5 * x); });
  passed();
}
