// A capture that is waited for, or that leaves a branch open, gives no graph and runs nothing.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "graph.h"

int main() {
  const DeviceArray<int> number(1, 0);
  const Stream origin, side;
  const Event forked;
  hipGraph_t graph = nullptr;

  trying("ending a capture that never began");
  HIPCHECK_API(hipStreamEndCapture(origin, &graph), hipErrorIllegalState);

  trying("waiting for a capturing stream");
  HIPCHECK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  appendDigit(number, 1, origin);
  HIPCHECK_API(hipStreamSynchronize(origin), hipErrorStreamCaptureUnsupported);
  HIPCHECK_API(hipStreamEndCapture(origin, &graph), hipErrorStreamCaptureInvalidated);

  trying("the stream afterwards");
  appendDigit(number, 2, origin);
  CHECK_EQ(number.read(), 2);

  trying("a branch that is never joined");
  HIPCHECK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  HIPCHECK(hipEventRecord(forked, origin));
  HIPCHECK(hipStreamWaitEvent(side, forked, 0));
  appendDigit(number, 3, side);
  HIPCHECK_API(hipStreamEndCapture(origin, &graph), hipErrorStreamCaptureUnjoined);
  CHECK_EQ(number.read(), 2);
  passed();
}
