#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "support.h"

class Graphs : public RuntimeTest {
 protected:
  void SetUp() override { EXPECT_OK(hipGraphCreate(&graph, 0)); }

  static hipGraphNode_t add_host_node(hipGraph_t to, hipHostFn_t function, void* data) {
    hipGraphNode_t node = nullptr;
    const hipHostNodeParams parameters{function, data};
    EXPECT_OK(hipGraphAddHostNode(&node, to, nullptr, 0, &parameters));
    return node;
  }

  hipGraphExec_t instantiate() {
    hipGraphExec_t executable = nullptr;
    EXPECT_OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    return executable;
  }

  static void run(hipGraphExec_t executable) {
    EXPECT_OK(hipGraphLaunch(executable, nullptr));
    EXPECT_OK(hipDeviceSynchronize());
  }

  hipGraph_t graph = nullptr;
};

TEST_F(Graphs, NodesRunAfterTheirDependencies) {
  static int ticks = 0;
  std::vector<int> times(40);
  std::vector<hipGraphNode_t> nodes(times.size());
  std::vector<size_t> adding_order(times.size());
  std::iota(adding_order.begin(), adding_order.end(), 0);
  std::mt19937 random(2);
  std::shuffle(adding_order.begin(), adding_order.end(), random);
  for (const size_t i : adding_order) {
    nodes[i] = add_host_node(
        graph, [](void* time) { *static_cast<int*>(time) = ++ticks; }, &times[i]);
  }
  std::vector<std::pair<size_t, size_t>> edges;
  for (size_t after = 1; after < nodes.size(); ++after) {
    for (size_t before = random() % 8; before < after; before += 1 + random() % 8) {
      EXPECT_OK(hipGraphAddDependencies(graph, &nodes[before], &nodes[after], 1));
      edges.emplace_back(before, after);
    }
  }
  run(instantiate());
  for (const auto& [before, after] : edges) EXPECT_LT(times[before], times[after]);
}

TEST_F(Graphs, BadEdgesChangeNothingAndCyclesDoNotInstantiate) {
  int count = 0;
  hipGraphNode_t a = add_host_node(graph, increment, &count);
  hipGraphNode_t b = add_host_node(graph, increment, &count);
  const hipGraphNode_t from[] = {a, b, a}, to[] = {b, a, b};
  size_t edges = 1;
  EXPECT_EQ(hipGraphAddDependencies(graph, from, to, 3), hipErrorInvalidValue);
  EXPECT_OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  EXPECT_EQ(edges, 0U);
  EXPECT_OK(hipGraphAddDependencies(graph, from, to, 2));
  hipGraphExec_t executable = nullptr;
  EXPECT_EQ(hipGraphInstantiateWithFlags(&executable, graph, 0), hipErrorInvalidValue);
  EXPECT_OK(hipGraphDestroyNode(a));
  run(instantiate());
  EXPECT_EQ(count, 1);
}

TEST_F(Graphs, AnExecutableIsASnapshotThatCanBeUpdated) {
  int first = 0, second = 0;
  hipGraphNode_t node = add_host_node(graph, increment, &first);
  hipGraphExec_t executable = instantiate();
  const hipHostNodeParams other{increment, &second};
  EXPECT_OK(hipGraphHostNodeSetParams(node, &other));
  run(executable);

  hipGraphNode_t culprit = nullptr;
  hipGraphExecUpdateResult result{};
  EXPECT_OK(hipGraphExecUpdate(executable, graph, &culprit, &result));
  add_host_node(graph, increment, &first);
  EXPECT_EQ(hipGraphExecUpdate(executable, graph, &culprit, &result),
            hipErrorGraphExecUpdateFailure);
  EXPECT_EQ(result, hipGraphExecUpdateErrorTopologyChanged);
  EXPECT_OK(hipGraphDestroy(graph));
  EXPECT_EQ(hipGraphDestroyNode(node), hipErrorInvalidValue);
  run(executable);
  EXPECT_EQ(first, 1);
  EXPECT_EQ(second, 1);
}

TEST_F(Graphs, ChildrenAndClonesAreCopies) {
  int count = 0;
  hipGraph_t original = nullptr, embedded = nullptr, clone = nullptr;
  hipGraphNode_t node = nullptr;
  EXPECT_OK(hipGraphCreate(&original, 0));
  add_host_node(original, increment, &count);
  EXPECT_OK(hipGraphAddChildGraphNode(&node, graph, nullptr, 0, original));
  EXPECT_OK(hipGraphDestroy(original));
  EXPECT_OK(hipGraphChildGraphNodeGetGraph(node, &embedded));
  add_host_node(embedded, increment, &count);
  EXPECT_OK(hipGraphClone(&clone, graph));
  add_host_node(embedded, increment, &count);
  EXPECT_OK(hipGraphDestroy(graph));
  graph = clone;
  run(instantiate());
  EXPECT_EQ(count, 2);
}
