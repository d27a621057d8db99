#include "support.h"

class Captures : public RuntimeTest {
 protected:
  void begin(hipStreamCaptureMode mode = hipStreamCaptureModeGlobal) {
    EXPECT_OK(hipStreamBeginCapture(origin, mode));
  }
  hipError_t end() { return hipStreamEndCapture(origin, &graph); }

  void make_wait(hipStream_t waiter, hipStream_t awaited) {
    EXPECT_OK(hipEventRecord(event, awaited));
    EXPECT_OK(hipStreamWaitEvent(waiter, event, 0));
  }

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

TEST_F(Captures, AreSpoiledByWhatCannotBeCaptured) {
  begin();
  EXPECT_EQ(hipStreamSynchronize(origin), hipErrorStreamCaptureUnsupported);
  EXPECT_EQ(hipLaunchHostFunc(origin, increment, &count), hipErrorStreamCaptureInvalidated);
  EXPECT_EQ(end(), hipErrorStreamCaptureInvalidated);
  begin();
  EXPECT_EQ(hipLaunchHostFunc(nullptr, increment, &count), hipErrorStreamCaptureImplicit);
  EXPECT_EQ(end(), hipErrorStreamCaptureInvalidated);
  begin();
  EXPECT_OK(hipEventRecord(event, origin));
  EXPECT_EQ(hipEventQuery(event), hipErrorCapturedEvent);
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
  EXPECT_EQ(allocate(), hipErrorStreamCaptureUnsupported);
  EXPECT_EQ(end(), hipErrorStreamCaptureInvalidated);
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
