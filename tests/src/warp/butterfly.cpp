// A butterfly of shuffles gives every lane its warp's sum, in 32-bit and 64-bit types.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

struct WarpSum {
  template <typename T>
  __device__ T operator()(T value) const {
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
      value += __shfl_xor(value, distance);
    return value;
  }
};

// The inputs are whole numbers whose sums are exact, in any order.
template <typename T>
void checkSums(long long largest) {
  trying("%zu-byte values up to %lld", sizeof(T), largest);
  const size_t lanes = attribute(hipDeviceAttributeWarpSize);
  const auto inputs = mapOnHost(randomBetween(5 * kBlockSize, -largest, largest),
                                [](long long x) { return static_cast<T>(x); });
  CHECK_EQ(mapOnDevice<T>(inputs, WarpSum{}), tabulate(inputs.size(), [&](size_t i) {
             const T* warp = &inputs[i - i % lanes];
             return std::accumulate(warp, warp + lanes, T{});
           }));
}

int main() {
  checkSums<int>(1 << 24);
  checkSums<float>(1 << 17);
  checkSums<long long>(1LL << 56);
  checkSums<double>(1LL << 46);
  passed();
}
