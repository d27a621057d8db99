// A graph reports its nodes, roots and edges, as they are added and removed.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "graph.h"

template <typename Query, typename Subject>
Nodes ask(Query query, Subject subject) {
  Nodes nodes(8);
  size_t count = nodes.size();
  HIPCHECK(query(subject, nodes.data(), &count));
  nodes.resize(count);
  return sorted(nodes);
}

size_t edgeCount(hipGraph_t graph) {
  size_t count = 99;
  HIPCHECK(hipGraphGetEdges(graph, nullptr, nullptr, &count));
  return count;
}

int main() {
  const DeviceArray<int> numbers(3);
  const Graph graph;
  hipGraphNode_t top = addDigitNode(graph, numbers, 1);
  hipGraphNode_t left = addDigitNode(graph, numbers + 1, 2, {top});
  hipGraphNode_t right = addDigitNode(graph, numbers + 2, 3, {top});
  const Nodes sides = sorted(Nodes{left, right});
  hipGraphNode_t bottom = nullptr;
  HIPCHECK(hipGraphAddEmptyNode(&bottom, graph, sides.data(), sides.size()));

  CHECK_EQ(sorted(graph.nodes()), sorted(Nodes{top, left, right, bottom}));
  CHECK_EQ(ask(hipGraphGetRootNodes, graph.get()), Nodes{top});
  CHECK_EQ(ask(hipGraphNodeGetDependentNodes, top), sides);
  CHECK_EQ(ask(hipGraphNodeGetDependencies, bottom), sides);
  CHECK_EQ(edgeCount(graph), 4);
  hipGraphNodeType type{};
  HIPCHECK(hipGraphNodeGetType(bottom, &type));
  CHECK_EQ(type, hipGraphNodeTypeEmpty);

  HIPCHECK(hipGraphRemoveDependencies(graph, &top, &left, 1));
  CHECK_EQ(ask(hipGraphGetRootNodes, graph.get()), sorted(Nodes{top, left}));
  HIPCHECK(hipGraphDestroyNode(right));
  CHECK_EQ(edgeCount(graph), 1);
  hipGraphNode_t from = nullptr;
  hipGraphNode_t to = nullptr;
  size_t count = 1;
  HIPCHECK(hipGraphGetEdges(graph, &from, &to, &count));
  CHECK_EQ(from, left);
  CHECK_EQ(to, bottom);
  passed();
}
