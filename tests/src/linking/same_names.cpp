// Two files each have a private kernel and a private variable, under the same names.

/* HIT_START
 * BUILD: %t %s same_names_other.cpp HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

void revealOther(int* out);

static __device__ int secret = 111;

static __global__ void reveal(int* out) { *out = secret; }

int main() {
  const int replacement = 333;
  const DeviceArray<int> out(4);
  reveal<<<1, 1>>>(out);
  revealOther(out + 1);
  HIPCHECK(hipMemcpyToSymbol(HIP_SYMBOL(secret), &replacement, sizeof replacement));
  reveal<<<1, 1>>>(out + 2);
  revealOther(out + 3);
  CHECK_EQ(out.read(), std::vector{111, -222, 333, -222});
  passed();
}
