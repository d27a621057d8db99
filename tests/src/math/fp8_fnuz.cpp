// The FNUZ kinds of fp8, which have one zero, one NaN and no infinity, convert as the OCP kinds do.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "fp8.h"

__device__ bool available = HAS_FP8_FNUZ;

#if HAS_FP8_FNUZ
struct E4m3 : Holds<__hip_fp8_e4m3_fnuz> {};
struct E5m2 : Holds<__hip_fp8_e5m2_fnuz> {};
#else
struct E4m3 : Holds<NoFp8> {};
struct E5m2 : Holds<NoFp8> {};
#endif

int main() {
  requireInKernels(available, "FNUZ fp8 types");
  checkFp8<E4m3>({8, 3, 8, 0x7F, Format::kNegativeZeroIsNan});
  checkFp8<E5m2>({8, 2, 16, 0x7F, Format::kNegativeZeroIsNan});
  passed();
}
