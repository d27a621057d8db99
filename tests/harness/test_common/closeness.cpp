// The rules of compare_arrays.h. It is C++11, for hipcc on every platform.
#include "test_common.h"

#include <hip/hip_fp16.h>
#include <cstdint>
#include <random>
#include <vector>

#ifdef __CUDACC__
// Its test includes cuda_bf16.h by a flag, which the linter does not follow.
using Bfloat16 = __nv_bfloat16;
#else
#include <hip/hip_bfloat16.h>
using Bfloat16 = hip_bfloat16;
#endif

namespace {

using HipTest::compareArrays;
using HipTest::withinAbs;
using HipTest::withinRel;
using HipTest::withinUlps;

template <typename Expected, typename Actual>
bool agree(Expected expected, Actual actual, const hit::Tolerance& tolerance) {
  return compareArrays(&expected, &actual, 1, tolerance).agrees;
}

template <typename T, typename Bits>
T fromBits(Bits bits) {
  const volatile Bits hidden = bits;
  bits = hidden;
  T number;
  memcpy(static_cast<void*>(&number), &bits, sizeof number);
  return number;
}

// In an IEEE format, neighbouring values have neighbouring bits. Magnitudes start from `least`.
template <typename T, typename Bits>
void checkFormat(Bits least, Bits infinity) {
  const Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must come again
  for (int round = 0; round < 3000; ++round) {
    const Bits steps = 1 + random() % 300;
    // Every other pair lies across a power of two.
    const Bits any = least + random() % (infinity - steps - least);
    const Bits low = round % 2 && (any & infinity) > least ? (any & infinity) - 1 : any;
    const Bits side = round % 3 ? 0 : sign;
    const T a = fromBits<T, Bits>(side | low), b = fromBits<T, Bits>(side | (low + steps));
    HIPASSERT(agree(a, b, withinUlps(steps)) && agree(b, a, withinUlps(steps)));
    HIPASSERT(!agree(a, b, withinUlps(steps - 0.5)));
  }
  if (least == 0) {
    const T above = fromBits<T, Bits>(2), below = fromBits<T, Bits>(sign | 3);
    HIPASSERT(agree(above, below, withinUlps(5)) && !agree(above, below, withinUlps(4)));
  }
  const T nan = fromBits<T, Bits>(sign - 1), huge = fromBits<T, Bits>(infinity);
  const T largest = fromBits<T, Bits>(infinity - 1);
  const hit::Tolerance wide = withinAbs(1e300) | withinRel(1e300) | withinUlps(1e300);
  HIPASSERT(agree(nan, nan, withinAbs(0)) && agree(huge, huge, withinAbs(0)));
  HIPASSERT(!agree(nan, largest, wide) && !agree(largest, nan, wide) && !agree(nan, huge, wide));
  HIPASSERT(!agree(huge, largest, wide) && !agree(largest, huge, wide));
  HIPASSERT(!agree(huge, fromBits<T, Bits>(sign | infinity), wide));
  HIPASSERT(agree(fromBits<T, Bits>(0), fromBits<T, Bits>(sign), withinAbs(0)));
}

void checkTolerances() {
  HIPASSERT(agree(8.0, 10.0, withinAbs(2)) && !agree(8.0, 10.0, withinAbs(1.9)));
  HIPASSERT(agree(-8.0, -10.0, withinRel(0.25)) && !agree(-8.0, -10.0, withinRel(0.21)));
  HIPASSERT(!agree(0.0, 1e-9, withinRel(1)) && agree(0.0, 1e-9, withinRel(1) | withinAbs(1e-8)));
  HIPASSERT(agree(0.1, 0.1F, withinUlps(0.5)) && !agree(0.1, 0.1F, withinUlps(0.1)));
  HIPASSERT(!agree(UINT64_MAX, UINT64_MAX - 1, withinAbs(0)) && !agree(-1, ~0U, withinAbs(1)));
  HIPASSERT(agree(-2, 100, withinUlps(102)) && !agree(-2, 100, withinUlps(101)));
  HIPASSERT(!agree(1, 1, withinAbs(-1) | withinUlps(1)));
  HIPASSERT(!agree(1, 1, withinRel(fromBits<float>(0x7FC00000U))));
}

void checkReports() {
  const std::vector<double> expected = {1, 2, 3, 4};
  std::vector<__half> actual = {__half(1.0F), __half(2.125F), __half(3.0F), __half(4.5F)};
  hit::Comparison found = compareArrays(expected, actual, withinUlps(2));
  HIPASSERT(!found && found.mismatches == 2 && found.worst == 3);
  HIPASSERT(found.message ==
            "2 of 4 elements differ by more than 2 ULP; the worst is [3]: 4.5, expected 4 "
            "(off by 0.5 absolute, 0.125 relative, 128 ULP); the first is [1]");
  actual[2] = fromBits<__half, uint16_t>(0x7E00);
  found = compareArrays(expected, actual, withinUlps(2));
  HIPASSERT(found.mismatches == 3 && found.worst == 2);
  actual.pop_back();
  found = compareArrays(expected, actual, withinAbs(1));
  HIPASSERT(!found && found.message == "there are 3 elements, expected 4");
  HipTest::checkClose(expected, expected, withinAbs(0));
}

}  // namespace

int main() {
#ifdef __FAST_MATH__
  const int leastExponent = 1;  // The processor then takes subnormal numbers for zero.
#else
  const int leastExponent = 0;
  checkFormat<Bfloat16, uint16_t>(0, 0x7F80);
#endif
  checkFormat<__half, uint16_t>(leastExponent << 10, 0x7C00);
  checkFormat<float, uint32_t>(leastExponent << 23, 0x7F800000);
  checkFormat<double, uint64_t>(uint64_t{leastExponent} << 52, uint64_t{0x7FF} << 52);
  checkTolerances();
  checkReports();
  passed();
}
