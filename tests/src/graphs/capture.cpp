// Work sent to a capturing stream doesn't run, but becomes a graph that does the same.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "graph.h"

hipStreamCaptureStatus captureStatus(hipStream_t stream) {
  hipStreamCaptureStatus status{};
  HIPCHECK(hipStreamIsCapturing(stream, &status));
  return status;
}

int main() {
  const size_t count = 1001;
  const auto inputs = randomBetween(count, -1000, 1000);
  const DeviceArray<int> values(inputs);
  const PinnedArray<int> out(std::vector<int>(count, 0));
  const Stream stream;

  HIPCHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  CHECK_EQ(captureStatus(stream), hipStreamCaptureStatusActive);
  HIPCHECK(hipMemsetAsync(values, 0, sizeof(int), stream));
  addOnDevice<int>(values, count, 3, stream);
  HIPCHECK(hipMemcpyAsync(out, values, out.bytes(), hipMemcpyDeviceToHost, stream));
  const Graph graph(endCapture(stream));
  CHECK_EQ(captureStatus(stream), hipStreamCaptureStatusNone);
  CHECK_EQ(graph.nodes().size(), 3);
  CHECK_EQ(values.read(), inputs);
  CHECK_EQ(out.read(), 0);

  const Executable executable(graph);
  for (int launches = 1; launches <= 3; ++launches) {
    executable.run(stream);
    auto expected = plus(inputs, 3 * launches);
    expected[0] = 3;
    CHECK_EQ(out.read(), expected);
  }
  passed();
}
