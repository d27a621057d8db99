// Callbacks run once each, in order, and get their stream, its status and their own data.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

struct Call {
  std::vector<int>* log;
  hipStream_t stream;
  int number;
};

void note(hipStream_t stream, hipError_t status, void* data) {
  const Call* call = static_cast<Call*>(data);
  CHECK_EQ(stream, call->stream);
  CHECK_EQ(status, hipSuccess);
  call->log->push_back(call->number);
}

int main() {
  const Stream stream;
  std::vector<int> log;
  auto calls = tabulate(100, [&](size_t i) { return Call{&log, stream, static_cast<int>(i)}; });
  for (Call& call : calls) HIPCHECK(hipStreamAddCallback(stream, note, &call, 0));
  HIPCHECK(hipStreamSynchronize(stream));
  CHECK_EQ(log, countUp(calls.size()));
  passed();
}
