// A stream is ready when it is empty, and not while any of its work is unfinished.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "support/gate.h"

int main() {
  const Stream busy, idle;
  HIPCHECK(hipStreamQuery(busy));

  Gate gate(busy);
  HIPCHECK_API(hipStreamQuery(busy), hipErrorNotReady);
  HIPCHECK(hipStreamQuery(idle));
  HIPCHECK(hipStreamSynchronize(idle));
  HIPCHECK_API(hipStreamQuery(busy), hipErrorNotReady);

  gate.open();
  waitUntil("the stream is ready", [&] { return hipStreamQuery(busy) != hipErrorNotReady; });
  HIPCHECK(hipStreamQuery(busy));
  passed();
}
