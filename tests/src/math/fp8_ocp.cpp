// The OCP kinds of fp8 convert exactly to floats, which round to the nearest even one, or saturate.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "fp8.h"

__device__ bool available = HAS_FP8_OCP;

#if HAS_FP8_OCP
struct E4m3 : Holds<__hip_fp8_e4m3> {};
struct E5m2 : Holds<__hip_fp8_e5m2> {};
#else
struct E4m3 : Holds<NoFp8> {};
struct E5m2 : Holds<NoFp8> {};
#endif

int main() {
  requireInKernels(available, "OCP fp8 types");
  checkFp8<E4m3>({8, 3, 7, 0x7E, Format::kNansOnly});
  checkFp8<E5m2>({8, 2, 15, 0x7B, Format::kInfinitiesAndNans});
  passed();
}
