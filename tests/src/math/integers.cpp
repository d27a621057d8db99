// The integer intrinsics match plain loops and wider arithmetic, also on 0 and on single bits.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "evaluate.h"

DEVICE_FUNCTION(Popc, __popc(x));
DEVICE_FUNCTION(Clz, __clz(static_cast<int>(x)));
DEVICE_FUNCTION(Ffs, __ffs(static_cast<int>(x)));
DEVICE_FUNCTION(Brev, __brev(x));
DEVICE_FUNCTION(Popc64, __popcll(x));
DEVICE_FUNCTION(Clz64, __clzll(static_cast<long long>(x)));
DEVICE_FUNCTION(Ffs64, __ffsll(static_cast<long long>(x)));
DEVICE_FUNCTION(Brev64, __brevll(x));
DEVICE_FUNCTION(MulHigh, __mulhi(static_cast<int>(x), -123456789));
DEVICE_FUNCTION(MulHigh64, __umul64hi(x, ~x));
DEVICE_FUNCTION(Mul24, __umul24(x, 0xFF123457));
DEVICE_FUNCTION(Permute, __byte_perm(x, ~x, 0x0527));
DEVICE_FUNCTION(Funnel, __funnelshift_l(x, ~x, 37));

// The positions of the bits that are set, lowest first.
std::vector<int> setBits(uint64_t x) {
  std::vector<int> bits;
  for (int bit = 0; bit < 64; ++bit) {
    if (x >> bit & 1) bits.push_back(bit);
  }
  return bits;
}

template <typename T, typename Count, typename Leading, typename First, typename Reverse>
std::vector<T> checkBitFunctions() {
  constexpr int top = 8 * sizeof(T) - 1;
  auto inputs = randomBits<T>(100);
  inputs.insert(inputs.end(), {0, ~T{0}});
  for (int bit = 0; bit <= top; ++bit) inputs.push_back(T{1} << bit);

  checkFunction<Count>(inputs, [](T x) { return setBits(x).size(); });
  checkFunction<Leading>(inputs, [](T x) { return x ? top - setBits(x).back() : top + 1; });
  checkFunction<First>(inputs, [](T x) { return x ? setBits(x).front() + 1 : 0; });
  checkFunction<Reverse>(inputs, [](T x) {
    T reversed = 0;
    for (const int bit : setBits(x)) reversed |= T{1} << (top - bit);
    return reversed;
  });
  return inputs;
}

int main() {
  const auto words = checkBitFunctions<uint32_t, Popc, Clz, Ffs, Brev>();
  checkFunction<MulHigh>(words, [](int x) -> int { return x * -123456789LL >> 32; });
  checkFunction<Mul24>(words, [](uint32_t x) { return (x & 0xFFFFFF) * 0x123457; });
  checkFunction<Funnel>(words, [](uint32_t x) { return ~x << 5 | x >> 27; });
  checkFunction<Permute>(words, [](uint32_t x) {
    return ~x >> 24 | (x >> 16 & 0xFF) << 8 | (~x >> 8 & 0xFF) << 16 | x << 24;
  });

  const auto longs = checkBitFunctions<uint64_t, Popc64, Clz64, Ffs64, Brev64>();
  checkFunction<MulHigh64>(longs, [](uint64_t x) -> uint64_t { return __uint128_t{x} * ~x >> 64; });
  passed();
}
