// Events draw a second stream into a capture and back, and become the graph's edges.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "graph.h"

__global__ void join(int* trunk, const int* branch) { *trunk = *trunk * 1000 + *branch; }

int main() {
  const DeviceArray<int> trunk(1, 0), branch(1, 0);
  const Stream origin, side;
  const Event forked, joined;

  HIPCHECK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  appendDigit(branch, 1, origin);
  HIPCHECK(hipEventRecord(forked, origin));
  appendDigit(trunk, 9, origin);
  HIPCHECK(hipStreamWaitEvent(side, forked, 0));
  appendDigit(branch, 2, side);
  appendDigit(branch, 3, side);
  HIPCHECK(hipEventRecord(joined, side));
  HIPCHECK(hipStreamWaitEvent(origin, joined, 0));
  join<<<1, 1, 0, origin>>>(trunk, branch);
  const Graph graph(endCapture(origin));

  size_t edges = 0;
  HIPCHECK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  CHECK_EQ(graph.nodes().size(), 5);
  CHECK_EQ(edges, 5);
  CHECK_EQ(branch.read(), 0);

  Executable(graph).run(side);  // The side stream has left the capture too.
  CHECK_EQ(trunk.read(), 9'123);
  passed();
}
