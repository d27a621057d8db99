// Minimum, maximum and the bitwise atomics respect the width and signedness of their type.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

template <typename T>
__global__ void fold(const T* values, T* results) {
  const T value = values[globalIndex()];
  const T bit = T{1} << threadIdx.x % (8 * sizeof(T) - 3);
  atomicMin(&results[0], value);
  atomicMax(&results[1], value);
  atomicXor(&results[2], value);
  atomicOr(&results[3], bit);
  atomicAnd(&results[4], ~bit);
}

template <typename T>
void checkFolds() {
  trying("%s values of %zu bytes", std::is_signed_v<T> ? "signed" : "unsigned", sizeof(T));
  const unsigned blocks = 50;
  const auto inputs = randomBits<T>(blocks * kBlockSize);
  const DeviceArray<T> values(inputs), results(std::vector<T>{inputs[0], inputs[0], 0, 0, ~T{0}});
  fold<T><<<blocks, kBlockSize>>>(values, results);

  T parity = 0;
  for (const T value : inputs) parity ^= value;
  const T bits = (T{1} << (8 * sizeof(T) - 3)) - 1;
  const auto inOrder = sorted(inputs);
  CHECK_EQ(results.read(), std::vector<T>{inOrder.front(), inOrder.back(), parity, bits, ~bits});
}

int main() {
  checkFolds<int>();
  checkFolds<unsigned>();
  checkFolds<unsigned long long>();
  passed();
}
