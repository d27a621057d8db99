// Nodes run in the order of their edges, not of their creation, and each launch in its stream's.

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
  hipGraphNode_t third = addDigitNode(graph, number, 3);
  hipGraphNode_t first = addDigitNode(graph, number, 1);
  hipGraphNode_t fourth = addDigitNode(graph, number, 4, {first});
  hipGraphNode_t second = addDigitNode(graph, number, 2, {first});
  const Nodes from = {second, third};
  const Nodes to = {third, fourth};
  HIPCHECK(hipGraphAddDependencies(graph, from.data(), to.data(), from.size()));

  const Executable executable(graph);
  CHECK_EQ(number.read(), 0);

  const Stream stream(hipStreamNonBlocking);
  HIPCHECK(hipGraphLaunch(executable, stream));
  delay(stream);
  appendDigit(number, 9, stream);
  executable.run(stream);
  CHECK_EQ(number.read(), 1234'9'1234);
  passed();
}
