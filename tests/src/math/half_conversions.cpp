// Every half converts to the float that it stands for, and floats round to the nearest even half.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include <hip/hip_fp16.h>

#include "formats.h"

DEVICE_FUNCTION(Widen, __half2float(__ushort_as_half(x)));
DEVICE_FUNCTION(Narrow, __half_as_ushort(__float2half(x)));

int main() {
  checkWidening<Widen>(kHalf);
  checkRounding<Narrow>(kHalf);

  trying("the edge of infinity");
  const int infinity = kHalf.largest + 1;
  CHECK_EQ(mapOnDevice<int>(std::vector<float>{65519, 65520, 1e10, -1e10}, Narrow{}),
           std::vector{kHalf.largest, infinity, infinity, kHalf.signBit() | infinity});
  passed();
}
