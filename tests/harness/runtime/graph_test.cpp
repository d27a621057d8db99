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

TEST_F(Graphs, CopyAndFillNodesReportAndChangeTheirParameters) {
  int* values = pinned_memory<int>(4);
  hipMemsetParams fill{};
  fill.dst = values;
  fill.elementSize = sizeof(int);
  fill.width = fill.height = 1;
  fill.value = 5;
  hipGraphNode_t fill_node = nullptr, copy_node = nullptr;
  EXPECT_OK(hipGraphAddMemsetNode(&fill_node, graph, nullptr, 0, &fill));
  EXPECT_OK(hipGraphAddMemcpyNode1D(&copy_node, graph, &fill_node, 1, values + 1, values,
                                    sizeof(int), hipMemcpyDefault));
  hipMemcpy3DParms copy{};
  EXPECT_EQ(hipGraphMemcpyNodeGetParams(fill_node, &copy), hipErrorInvalidValue);
  EXPECT_EQ(hipGraphMemsetNodeSetParams(copy_node, &fill), hipErrorInvalidValue);
  EXPECT_OK(hipGraphMemcpyNodeGetParams(copy_node, &copy));
  copy.dstPtr.ptr = values + 2;
  EXPECT_OK(hipGraphMemcpyNodeSetParams(copy_node, &copy));
  hipGraphExec_t executable = instantiate();
  run(executable);

  fill.value = 6;
  EXPECT_OK(hipGraphExecMemsetNodeSetParams(executable, fill_node, &fill));
  EXPECT_OK(hipGraphExecMemcpyNodeSetParams1D(executable, copy_node, values + 3, values,
                                              sizeof(int), hipMemcpyDefault));
  run(executable);
  EXPECT_EQ(std::vector(values, values + 4), std::vector({6, 0, 5, 6}));
  EXPECT_OK(hipGraphMemsetNodeGetParams(fill_node, &fill));
  EXPECT_EQ(fill.value, 5U);
}

TEST_F(Graphs, EventNodesWaitAndRecordAtEachLaunch) {
  hipEvent_t awaited = new_event(), recorded = new_event(), reported = nullptr;
  hipGraphNode_t wait = nullptr, record = nullptr;
  EXPECT_OK(hipGraphAddEventWaitNode(&wait, graph, nullptr, 0, recorded));
  EXPECT_OK(hipGraphEventWaitNodeSetEvent(wait, awaited));
  EXPECT_OK(hipGraphAddEventRecordNode(&record, graph, &wait, 1, recorded));
  EXPECT_OK(hipGraphEventRecordNodeGetEvent(record, &reported));
  EXPECT_EQ(reported, recorded);
  hipGraphExec_t executable = instantiate();
  hipStream_t other = new_stream(hipStreamNonBlocking);
  Gate gate(other);
  EXPECT_OK(hipEventRecord(awaited, other));
  EXPECT_OK(hipGraphLaunch(executable, nullptr));
  EXPECT_EQ(hipEventQuery(recorded), hipErrorNotReady);
  gate.open();
  EXPECT_OK(hipEventSynchronize(recorded));
}

TEST_F(Graphs, ADisabledNodeDoesNothingUntilItIsEnabled) {
  int from = 5, *to = pinned_memory<int>(1), calls = 0;
  hipGraphNode_t copy = nullptr;
  EXPECT_OK(
      hipGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, to, &from, sizeof from, hipMemcpyDefault));
  hipGraphNode_t call = add_host_node(graph, increment, &calls);
  EXPECT_OK(hipGraphAddDependencies(graph, &copy, &call, 1));
  hipGraphExec_t executable = instantiate();
  EXPECT_OK(hipGraphUpload(executable, nullptr));
  EXPECT_EQ(hipGraphNodeSetEnabled(executable, call, 0), hipErrorInvalidValue);
  for (const unsigned wanted : {0, 1}) {
    unsigned enabled = 9;
    EXPECT_OK(hipGraphNodeSetEnabled(executable, copy, wanted));
    EXPECT_OK(hipGraphNodeGetEnabled(executable, copy, &enabled));
    EXPECT_EQ(enabled, wanted);
    run(executable);
    EXPECT_EQ(*to, wanted != 0 ? from : 0);
  }
  EXPECT_EQ(calls, 2);
}

TEST_F(Graphs, PerThreadFormsCaptureTheThreadsOwnStream) {
  char* bytes = pinned_memory(2);
  int calls = 0;
  hipStreamCaptureStatus status{};
  EXPECT_OK(hipStreamBeginCapture_spt(nullptr, hipStreamCaptureModeGlobal));
  EXPECT_OK(hipStreamIsCapturing_spt(nullptr, &status));
  EXPECT_EQ(status, hipStreamCaptureStatusActive);
  EXPECT_OK(hipMemsetAsync_spt(bytes, 'a', 1, nullptr));
  EXPECT_OK(hipLaunchHostFunc_spt(nullptr, increment, &calls));
  EXPECT_OK(hipStreamEndCapture_spt(nullptr, &graph));
  EXPECT_STREQ(bytes, "");
  const Gate gate(new_stream());  // the null stream would wait for it
  EXPECT_OK(hipGraphLaunch_spt(instantiate(), nullptr));
  EXPECT_OK(hipStreamSynchronize_spt(nullptr));
  EXPECT_STREQ(bytes, "a");
  EXPECT_EQ(calls, 1);
}
