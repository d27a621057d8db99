// Queued work always finishes, and can be waited for.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

// Synchronizing a stream, or the device, waits for all of its work, in non-blocking streams too.
void checkSynchronize() {
  const Stream blocking, nonBlocking(hipStreamNonBlocking);
  const hipStream_t streams[] = {nullptr, blocking, nonBlocking, hipStreamPerThread};
  const PinnedArray<int> values(std::vector<int>(1000, 0));
  int total = 0;
  for (hipStream_t stream : streams) {
    for (const bool wholeDevice : {false, true}) {
      trying("stream %s, synchronizing the %s", show(stream).c_str(),
             wholeDevice ? "device" : "stream");
      delay(stream);
      addOnDevice<int>(values, 1000, 1, stream);
      HIPCHECK(wholeDevice ? hipDeviceSynchronize() : hipStreamSynchronize(stream));
      CHECK_EQ(values.read(), ++total);
    }
  }
}

// Work that is queued in a stream still runs when the stream is destroyed.
void checkDestroyWhileBusy() {
  const DeviceArray<int> number(1, 0);
  for (const unsigned flags : {hipStreamDefault, hipStreamNonBlocking}) {
    {
      const Stream stream(flags);
      delay(stream);
      appendDigit(number, 1, stream);
      appendDigit(number, 2, stream);
    }
    HIPCHECK(hipDeviceSynchronize());
  }
  CHECK_EQ(number.read(), 1212);
}

int main() {
  checkSynchronize();
  checkDestroyWhileBusy();
  passed();
}
