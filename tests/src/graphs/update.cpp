// Updating an executable changes its later launches, but neither earlier ones nor its graph.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "graph.h"

int main() {
  const DeviceArray<int> number(1, 0);
  const Graph graph;
  hipGraphNode_t first = addDigitNode(graph, number, 1);
  hipGraphNode_t second = addDigitNode(graph, number, 2, {first});
  const Executable executable(graph);

  const Stream stream;
  delay(stream);
  HIPCHECK(hipGraphLaunch(executable, stream));
  HIPCHECK(hipGraphExecKernelNodeSetParams(executable, second, DigitStep(number, 3)));
  executable.run(stream);
  Executable(graph).run();
  CHECK_EQ(number.read(), 12'13'12);

  trying("an update from another graph of the same shape");
  const Graph twin;
  addDigitNode(twin, number, 5, {addDigitNode(twin, number, 4)});
  hipGraphNode_t culprit = nullptr;
  hipGraphExecUpdateResult result{};
  HIPCHECK(hipGraphExecUpdate(executable, twin, &culprit, &result));
  executable.run();
  CHECK_EQ(number.read(), 12'13'12'45);

  trying("an update from a graph of another shape");
  addDigitNode(twin, number, 6);
  CHECK_REFUSED(hipGraphExecUpdate(executable, twin, &culprit, &result));
  CHECK_EQ(result, hipGraphExecUpdateErrorTopologyChanged);
  passed();
}
