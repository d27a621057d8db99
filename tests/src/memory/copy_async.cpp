// Copies in a stream, of pinned and of pageable memory.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

// Asynchronous copies take their turn in the stream, between the kernels around them.
void checkPinned() {
  const Stream stream(hipStreamNonBlocking);
  for (const size_t count : {1, 257, 65537}) {
    trying("%zu elements", count);
    const auto inputs = randomBetween(count, -1000, 1000);
    const PinnedArray<int> in(inputs), early(count), late(count);
    const DeviceArray<int> first(count), second(count);

    delay(stream);
    HIPCHECK(hipMemcpyAsync(first, in, in.bytes(), hipMemcpyHostToDevice, stream));
    addOnDevice<int>(first, count, 1, stream);
    HIPCHECK(hipMemcpyAsync(second, first, in.bytes(), hipMemcpyDeviceToDevice, stream));
    HIPCHECK(hipMemcpyAsync(early, second, in.bytes(), hipMemcpyDeviceToHost, stream));
    addOnDevice<int>(second, count, 10, stream);
    HIPCHECK(hipMemcpyAsync(late, second, in.bytes(), hipMemcpyDeviceToHost, stream));
    HIPCHECK(hipStreamSynchronize(stream));

    CHECK_EQ(early.read(), plus(inputs, 1));
    CHECK_EQ(late.read(), plus(inputs, 11));
  }
}

// Copies of pageable memory keep their place in a stream too, and hipMemcpyWithStream waits.
void checkPageable() {
  const Stream stream(hipStreamNonBlocking);
  const auto inputs = randomBetween(4097, -1000, 1000);
  const DeviceArray<int> values(inputs.size(), 0);
  std::vector<int> early(inputs.size()), late(inputs.size());

  delay(stream);
  addOnDevice<int>(values, values.size(), 5, stream);
  HIPCHECK(hipMemcpyAsync(early.data(), values, values.bytes(), hipMemcpyDeviceToHost, stream));
  delay(stream);
  addOnDevice<int>(values, values.size(), 7, stream);
  HIPCHECK(hipMemcpyAsync(values, inputs.data(), values.bytes(), hipMemcpyHostToDevice, stream));
  delay(stream);
  addOnDevice<int>(values, values.size(), 1, stream);
  HIPCHECK(hipMemcpyWithStream(late.data(), values, values.bytes(), hipMemcpyDeviceToHost, stream));

  CHECK_EQ(early, 5);
  CHECK_EQ(late, plus(inputs, 1));
}

int main() {
  checkPinned();
  checkPageable();
  passed();
}
