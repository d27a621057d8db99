// A capture can't be waited for, or ended with a branch still open, and trying runs nothing.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "graph.h"

// Each case has streams of its own, since AMD leaves those of a failed capture unusable.

void checkNeverBegun() {
  const Stream stream;
  hipGraph_t graph = nullptr;
  CHECK_REFUSED(hipStreamEndCapture(stream, &graph));
}

void checkWaitedFor(const DeviceArray<int>& number) {
  const Stream stream;
  HIPCHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  appendDigit(number, 1, stream);
  HIPCHECK_API(hipStreamSynchronize(stream), hipErrorStreamCaptureUnsupported);
  if (kRefusalInvalidatesCapture) {
    hipGraph_t graph = nullptr;
    HIPCHECK_API(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
  } else {
    CHECK_EQ(Graph(endCapture(stream)).nodes().size(), 1);
  }
}

void checkNeverJoined(const DeviceArray<int>& number) {
  const Stream origin, side;
  const Event forked;
  HIPCHECK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  HIPCHECK(hipEventRecord(forked, origin));
  HIPCHECK(hipStreamWaitEvent(side, forked, 0));
  appendDigit(number, 2, origin);
  appendDigit(number, 3, side);
  hipGraph_t graph = nullptr;
  HIPCHECK_API(hipStreamEndCapture(origin, &graph), hipErrorStreamCaptureUnjoined);
}

int main() {
  const DeviceArray<int> number(1, 0);
  checkNeverBegun();
  if (kRefusesWaitInCapture) checkWaitedFor(number);
  checkNeverJoined(number);
  appendDigit(number, 4, nullptr);
  CHECK_EQ(number.read(), 4);
  passed();
}
