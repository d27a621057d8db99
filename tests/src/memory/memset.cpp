// Filling runs of memory.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

// hipMemset writes the low byte of its value to exactly the range given.
void checkBytes() {
  for (const size_t bytes : kAwkwardSizes) {
    for (const size_t offset : {0, 1, 6}) {
      trying("%zu bytes at offset %zu", bytes, offset);
      Bytes expected = randomBits<uint8_t>(bytes + 16);
      const DeviceArray<uint8_t> memory(expected);
      HIPCHECK(hipMemset(memory + offset, 0x1234, bytes));
      std::fill_n(&expected[offset], bytes, 0x34);
      CHECK_EQ(memory.read(), expected);
    }
  }
}

template <typename T, typename Fill>
void checkFill(T value, Fill fill) {
  for (const size_t count : kAwkwardSizes) {
    trying("%zu elements of %zu bytes", count, sizeof(T));
    auto expected = randomBits<T>(count + 4);
    const DeviceArray<T> memory(expected);
    HIPCHECK(fill(asDeviceptr(memory + 1), value, count));
    std::fill_n(&expected[1], count, value);
    CHECK_EQ(memory.read(), expected);
  }
}

// The D8, D16 and D32 fills count elements, not bytes, and keep the byte order of their value.
void checkWords() {
  const Stream stream;
  checkFill<uint8_t>(0x9C, hipMemsetD8);
  checkFill<uint16_t>(0xC0DE, hipMemsetD16);
  checkFill<int>(-0x12345678, hipMemsetD32);
  checkFill<uint8_t>(0x01, [&](auto... range) { return hipMemsetD8Async(range..., stream); });
  checkFill<uint16_t>(0x0102, [&](auto... range) { return hipMemsetD16Async(range..., stream); });
  checkFill<int>(0x01020304, [&](auto... range) { return hipMemsetD32Async(range..., stream); });
}

// Each asynchronous fill waits for its own stream, also one that the null stream doesn't wait for.
void checkStreamOrder() {
  const Stream stream(hipStreamNonBlocking);
  const DeviceArray<int> words(6, 0);
  delay(stream);
  addOnDevice<int>(words, words.size(), 100, stream);
  HIPCHECK(hipMemsetAsync(words, 1, 4, stream));
  HIPCHECK(hipMemsetD8Async(asDeviceptr(words + 1), 1, 4, stream));
  HIPCHECK(hipMemsetD16Async(asDeviceptr(words + 2), 0x0101, 2, stream));
  HIPCHECK(hipMemsetD32Async(asDeviceptr(words + 3), 0x01010101, 1, stream));
  HIPCHECK(hipMemset2DAsync(words + 4, 4, 1, 4, 1, stream));
  HIPCHECK(
      hipMemset3DAsync(make_hipPitchedPtr(words + 5, 4, 4, 1), 1, make_hipExtent(4, 1, 1), stream));
  addOnDevice<int>(words, words.size(), 1, stream);
  HIPCHECK(hipStreamSynchronize(stream));
  CHECK_EQ(words.read(), 0x01010102);
}

int main() {
  checkBytes();
  checkWords();
  checkStreamOrder();
  passed();
}
