// Graphs that own memory and user objects, which HIP 5.2 lacks.
#include <unistd.h>

#include <cstdio>
#include <fstream>

#include "support.h"

#if TESTED_HIP >= 505
class GraphResources : public RuntimeTest {
 protected:
  // Fills 4 bytes of new memory with 7s, and copies them out.
  hipGraph_t capture(bool frees) {
    hipGraph_t graph = nullptr;
    EXPECT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    EXPECT_OK(hipMallocAsync(&memory, 4, stream));
    EXPECT_OK(hipMemsetAsync(memory, 7, 4, stream));
    EXPECT_OK(hipMemcpyAsync(result, memory, 4, hipMemcpyDeviceToHost, stream));
    if (frees) {
      EXPECT_OK(hipFreeAsync(memory, stream));
    }
    EXPECT_OK(hipStreamEndCapture(stream, &graph));
    return graph;
  }
  static hipGraphExec_t instantiate(hipGraph_t graph, unsigned flags = 0) {
    hipGraphExec_t executable = nullptr;
    EXPECT_OK(hipGraphInstantiateWithFlags(&executable, graph, flags));
    return executable;
  }
  static uint64_t used() {
    uint64_t bytes = 1;
    EXPECT_OK(hipDeviceGetGraphMemAttribute(0, hipGraphMemAttrUsedMemCurrent, &bytes));
    return bytes;
  }

  hipStream_t stream = new_stream();
  void* memory = nullptr;
  int* result = pinned_memory<int>(1);
};

TEST_F(GraphResources, EachLaunchAllocatesAndFrees) {
  hipGraph_t graph = capture(true), clone = nullptr;
  hipGraphExec_t executable = instantiate(graph);
  for (int launch = 0; launch < 2; ++launch) {
    *result = 0;
    EXPECT_OK(hipGraphLaunch(executable, stream));
    EXPECT_OK(hipStreamSynchronize(stream));
    EXPECT_EQ(*result, 0x07070707);
    EXPECT_EQ(used(), 0U);
  }
  EXPECT_EQ(hipFree(memory), hipErrorInvalidValue);
  EXPECT_EQ(hipGraphClone(&clone, graph), hipErrorNotSupported);
  EXPECT_EQ(hipGraphInstantiateWithFlags(&executable, graph, 0), hipErrorNotSupported);
}

TEST_F(GraphResources, LaunchesThatShareAddressesTakeTurns) {
  hipGraphExec_t executable = instantiate(capture(true));
  hipStream_t other = new_stream(hipStreamNonBlocking);
  *result = 0;
  Gate gate(stream);
  EXPECT_OK(hipGraphLaunch(executable, stream));
  EXPECT_OK(hipGraphLaunch(executable, other));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(hipStreamQuery(other), hipErrorNotReady);
  gate.open();
  EXPECT_OK(hipStreamSynchronize(other));
  EXPECT_EQ(*result, 0x07070707);
}

TEST_F(GraphResources, UnfreedMemoryOutlivesItsGraphAndStopsASecondLaunch) {
  hipGraph_t graph = capture(false);
  hipGraphExec_t executable = instantiate(graph);
  EXPECT_OK(hipGraphLaunch(executable, stream));
  EXPECT_EQ(hipGraphLaunch(executable, stream), hipErrorInvalidValue);
  EXPECT_OK(hipGraphExecDestroy(executable));
  executable = instantiate(graph, hipGraphInstantiateFlagAutoFreeOnLaunch);
  EXPECT_OK(hipGraphLaunch(executable, stream));
  EXPECT_OK(hipGraphExecDestroy(executable));
  EXPECT_OK(hipGraphDestroy(graph));
  char byte = 0;
  EXPECT_OK(hipMemcpy(&byte, memory, 1, hipMemcpyDeviceToHost));
  EXPECT_EQ(byte, 7);
  EXPECT_EQ(used(), 4U);
  EXPECT_OK(hipFree(memory));
  EXPECT_EQ(used(), 0U);
  EXPECT_EQ(hipMemset(memory, 0, 1), hipErrorInvalidValue);
}

TEST_F(GraphResources, AUserObjectLivesUntilItsLastLaunchHasRun) {
  int destroyed = 0;
  hipUserObject_t object = nullptr;
  hipGraph_t graph = nullptr;
  EXPECT_OK(hipGraphCreate(&graph, 0));
  EXPECT_OK(hipUserObjectCreate(&object, &destroyed, increment, 2, hipUserObjectNoDestructorSync));
  EXPECT_OK(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
  EXPECT_OK(hipUserObjectRelease(object, 1));
  hipGraphExec_t executable = instantiate(graph);
  EXPECT_OK(hipGraphDestroy(graph));
  Gate gate(stream);
  EXPECT_OK(hipGraphLaunch(executable, stream));
  EXPECT_OK(hipGraphExecDestroy(executable));
  EXPECT_EQ(destroyed, 0);
  gate.open();
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(destroyed, 1);
}

TEST_F(GraphResources, ADrawingHasTheNodesAndEdges) {
  const std::string path = testing::TempDir() + "graph" + std::to_string(getpid()) + ".dot";
  EXPECT_OK(hipGraphDebugDotPrint(capture(true), path.c_str(), 0));
  std::string found;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const size_t label = line.find('"');
    if (label != std::string::npos) found += line.substr(label + 1, line.rfind('"') - label);
    if (line.find("->") != std::string::npos) found += '>';
  }
  EXPECT_EQ(found, R"(MEM_ALLOC"MEMSET"MEMCPY\nDtoH"MEM_FREE">>>)");
  EXPECT_EQ(std::remove(path.c_str()), 0);
}
#endif
