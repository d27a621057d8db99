#include <functional>

#include "support.h"

class Captures : public RuntimeTest {
 protected:
  void begin(hipStreamCaptureMode mode = hipStreamCaptureModeGlobal) {
    EXPECT_OK(hipStreamBeginCapture(origin, mode));
  }
  hipError_t end() { return hipStreamEndCapture(origin, &graph); }

  // Makes the call during a capture, which a refusal spoils from HIP 6.2 on.
  void expect_in_capture(hipError_t expected, const std::function<hipError_t()>& call,
                         hipStreamCaptureMode mode = hipStreamCaptureModeGlobal) {
    begin(mode);
    EXPECT_EQ(call(), expected);
    EXPECT_EQ(end(), expected != hipSuccess && TESTED_HIP >= 602 ? hipErrorStreamCaptureInvalidated
                                                                 : hipSuccess);
  }

  void make_wait(hipStream_t waiter, hipStream_t awaited) {
    EXPECT_OK(hipEventRecord(event, awaited));
    EXPECT_OK(hipStreamWaitEvent(waiter, event, 0));
  }

  static constexpr hipError_t kUnsupported = hipErrorStreamCaptureUnsupported;
  hipStream_t origin = new_stream(), side = new_stream();
  hipEvent_t event = new_event();
  hipGraph_t graph = nullptr;
  int count = 0;
};

TEST_F(Captures, RecordForksAndJoinsWithoutRunningThem) {
  begin();
  EXPECT_OK(hipLaunchHostFunc(origin, increment, &count));
  make_wait(side, origin);
  EXPECT_OK(hipLaunchHostFunc(origin, increment, &count));
  EXPECT_OK(hipLaunchHostFunc(side, increment, &count));
  make_wait(origin, side);
  int copy = 0;
  EXPECT_OK(hipMemcpyAsync(&copy, &count, sizeof count, hipMemcpyDefault, origin));
  EXPECT_OK(end());
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(count, 0);

  size_t edges = 0;
  EXPECT_OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  EXPECT_EQ(edges, 4U);
  hipGraphExec_t executable = nullptr;
  EXPECT_OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
  EXPECT_OK(hipGraphLaunch(executable, side));
  EXPECT_OK(hipGraphLaunch(executable, side));
  EXPECT_OK(hipStreamSynchronize(side));
  EXPECT_EQ(copy, 6);
}

TEST_F(Captures, MustBeJoinedAndEndedWhereTheyBegan) {
  begin();
  make_wait(side, origin);
  EXPECT_OK(hipLaunchHostFunc(side, increment, &count));
  EXPECT_EQ(hipStreamEndCapture(side, &graph), hipErrorStreamCaptureUnmatched);
  std::thread([&] { EXPECT_EQ(end(), hipErrorStreamCaptureWrongThread); }).join();
  EXPECT_EQ(end(), hipErrorStreamCaptureUnjoined);
  EXPECT_EQ(graph, nullptr);
  EXPECT_EQ(end(), hipErrorIllegalState);
  EXPECT_OK(hipStreamSynchronize(side));
}

TEST_F(Captures, ForbidWaiting) {
  const hipError_t of_stream = by_version(hipSuccess, {{505, kUnsupported}});
  expect_in_capture(of_stream, [&] { return hipStreamSynchronize(origin); });
  expect_in_capture(of_stream, [&] { return hipStreamQuery(side); });
  expect_in_capture(
      hipSuccess, [&] { return hipStreamQuery(side); }, hipStreamCaptureModeRelaxed);
  expect_in_capture(by_version(hipSuccess, {{602, kUnsupported}}), hipDeviceSynchronize,
                    hipStreamCaptureModeRelaxed);
  expect_in_capture(by_version(hipSuccess, {{700, kUnsupported}}),
                    [&] { return hipEventQuery(event); });
  expect_in_capture(by_version(hipSuccess, {{602, hipErrorCapturedEvent}}), [&] {
    EXPECT_OK(hipEventRecord(event, origin));
    return hipEventQuery(event);
  });
  expect_in_capture(by_version(hipSuccess, {{507, kUnsupported}, {602, hipErrorCapturedEvent}}),
                    [&] {
                      EXPECT_OK(hipEventRecord(event, origin));
                      return hipEventSynchronize(event);
                    });
}

TEST_F(Captures, ForbidTheNullStream) {
  constexpr hipError_t kImplicit = hipErrorStreamCaptureImplicit;
  char* bytes = device_memory(2);
  expect_in_capture(by_version(hipSuccess, {{701, kImplicit}}),
                    [&] { return hipMemsetAsync(bytes, 0, 1, nullptr); });
  origin = new_stream(hipStreamNonBlocking);
  const auto copy = [&] { return hipMemcpy(bytes, bytes + 1, 1, hipMemcpyDefault); };
  expect_in_capture(kImplicit, copy);
  expect_in_capture(by_version(hipSuccess, {{602, kImplicit}}), copy, hipStreamCaptureModeRelaxed);
  expect_in_capture(kImplicit, [&] { return hipMemset(bytes, 0, 1); });
  expect_in_capture(kImplicit, [&] { return hipMemset_spt(bytes, 0, 1); });
}

TEST_F(Captures, ForbidMoreInHip7) {
  const hipError_t expected = by_version(hipSuccess, {{700, kUnsupported}});
  char *bytes = pinned_memory(2), *managed = nullptr;
  bytes[1] = 'a';
  expect_in_capture(expected, [&] { return hipMallocManaged(&managed, 1); });
  expect_in_capture(expected, [] { return hipDeviceSetCacheConfig(hipFuncCachePreferL1); });
  expect_in_capture(
      expected, [&] { return hipMemcpyWithStream(bytes, bytes + 1, 1, hipMemcpyDefault, origin); });
  EXPECT_EQ(bytes[0], 0);  // captured or refused, but not done
}

TEST_F(Captures, AreSpoiledByWhatThisDeviceCannotCapture) {
  int* word = pinned_memory<int>(1);
  begin();
  testing::internal::CaptureStderr();
  EXPECT_EQ(hipStreamWriteValue32(origin, word, 1, 0), kUnsupported);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "hit CPU device: capturing a write of a value is not supported\n");
  EXPECT_EQ(hipLaunchHostFunc(origin, increment, &count), hipErrorStreamCaptureInvalidated);
  EXPECT_EQ(end(), hipErrorStreamCaptureInvalidated);
}

TEST_F(Captures, TheModeSaysWhoMayAllocate) {
  const auto allocate = [] {
    void* memory = nullptr;
    return hipMalloc(&memory, 1);
  };
  begin(hipStreamCaptureModeRelaxed);
  EXPECT_OK(allocate());
  EXPECT_OK(end());
  begin(hipStreamCaptureModeThreadLocal);
  std::thread([&] { EXPECT_OK(allocate()); }).join();
  EXPECT_OK(end());
  expect_in_capture(kUnsupported, allocate, hipStreamCaptureModeThreadLocal);
  begin();
  std::thread([&] { EXPECT_EQ(allocate(), hipErrorStreamCaptureUnsupported); }).join();
  EXPECT_OK(hipStreamDestroy(origin));
  EXPECT_OK(allocate());
}

TEST_F(Captures, TakeNodesThatAreAddedByHand) {
  begin();
  EXPECT_OK(hipLaunchHostFunc(origin, increment, &count));
  hipStreamCaptureStatus status{};
  const hipGraphNode_t* last = nullptr;
  size_t last_count = 0, edges = 0;
  EXPECT_OK(hipStreamGetCaptureInfo_v2(origin, &status, nullptr, &graph, &last, &last_count));
  EXPECT_EQ(status, hipStreamCaptureStatusActive);
  EXPECT_EQ(hipGraphDestroy(graph), hipErrorIllegalState);
  hipGraphNode_t added = nullptr;
  EXPECT_OK(hipGraphAddEmptyNode(&added, graph, last, last_count));
  EXPECT_OK(hipStreamUpdateCaptureDependencies(origin, &added, 1, hipStreamSetCaptureDependencies));
  EXPECT_OK(hipLaunchHostFunc(origin, increment, &count));
  EXPECT_OK(end());
  EXPECT_OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  EXPECT_EQ(edges, 2U);
  EXPECT_OK(hipGraphNodeGetDependentNodes(added, nullptr, &edges));
  EXPECT_EQ(edges, 1U);
}

#if TESTED_HIP >= 602
TEST_F(Captures, GoOnInAGraphThatOutlivesThem) {
  hipGraph_t given = nullptr;
  hipGraphNode_t first = nullptr;
  size_t edges = 0;
  EXPECT_OK(hipGraphCreate(&given, 0));
  EXPECT_OK(hipGraphAddEmptyNode(&first, given, nullptr, 0));
  EXPECT_OK(
      hipStreamBeginCaptureToGraph(origin, given, &first, nullptr, 1, hipStreamCaptureModeGlobal));
  EXPECT_OK(hipLaunchHostFunc(origin, increment, &count));
  EXPECT_OK(end());
  EXPECT_EQ(graph, given);
  EXPECT_OK(
      hipStreamBeginCaptureToGraph(origin, given, nullptr, nullptr, 0, hipStreamCaptureModeGlobal));
  EXPECT_OK(hipStreamDestroy(origin));
  EXPECT_OK(hipGraphGetEdges(given, nullptr, nullptr, &edges));
  EXPECT_EQ(edges, 1U);
  EXPECT_OK(hipGraphDestroy(given));
}
#endif

#if TESTED_HIP >= 604
TEST_F(Captures, MakeNodesOfExternalEvents) {
  begin();
  EXPECT_OK(hipStreamWaitEvent(origin, event, hipEventWaitExternal));
  EXPECT_OK(hipEventRecordWithFlags(event, origin, hipEventRecordDefault));
  EXPECT_OK(hipEventRecordWithFlags(event, origin, hipEventRecordExternal));
  EXPECT_EQ(hipEventRecordWithFlags(event, origin, 2), hipErrorInvalidValue);
  EXPECT_OK(end());
  hipGraphNode_t nodes[3];
  size_t node_count = 3;
  hipGraphNodeType type{};
  EXPECT_OK(hipGraphGetNodes(graph, nodes, &node_count));
  EXPECT_EQ(node_count, 2U);
  EXPECT_OK(hipGraphNodeGetType(nodes[1], &type));
  EXPECT_EQ(type, hipGraphNodeTypeEventRecord);
}
#endif
