// The functions of HIP 6 and 7 that need no kernel.
#include <cstdint>
#include <string>
#include <vector>

#include "support.h"

#if TESTED_HIP >= 602
using NewerFunctions = RuntimeTest;

TEST_F(NewerFunctions, AreFoundByName) {
  hipDriverProcAddressQueryResult status{};
  const auto look_up = [&](const char* name, uint64_t flags) {
    void* function = nullptr;
    (void)hipGetProcAddress(name, &function, 602, flags, &status);
    return function;
  };
  EXPECT_EQ(look_up("hipGetDeviceProperties", 0),
            reinterpret_cast<void*>(hipGetDevicePropertiesR0600));
  EXPECT_EQ(look_up("hipMemset", 2), reinterpret_cast<void*>(hipMemset_spt));
  EXPECT_EQ(look_up("hipFree", 2), reinterpret_cast<void*>(hipFree));
  EXPECT_EQ(status, HIP_GET_PROC_ADDRESS_SUCCESS);
  EXPECT_EQ(look_up("malloc", 0), nullptr);
  EXPECT_EQ(status, HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidValue);
#if TESTED_HIP >= 702
  void* function = nullptr;
  EXPECT_OK(hipGetDriverEntryPoint_spt("hipMemset", &function, hipEnableDefault, nullptr));
  EXPECT_EQ(function, reinterpret_cast<void*>(hipMemset_spt));
#endif
}

TEST_F(NewerFunctions, TheLegacyStreamIsTheNullStream) {
  const Gate gate(new_stream());
  EXPECT_EQ(hipStreamQuery(hipStreamLegacy), hipErrorNotReady);
  EXPECT_EQ(hipStreamDestroy(hipStreamLegacy), hipErrorInvalidHandle);
  EXPECT_EQ(hipStreamBeginCapture(hipStreamLegacy, hipStreamCaptureModeGlobal),
            hipErrorStreamCaptureUnsupported);
}

TEST_F(NewerFunctions, CopyThroughArrays) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<char>();
  hipArray_t first = nullptr, second = nullptr;
  char *device = device_memory(8), *host = pinned_memory(9);
  EXPECT_OK(hipMallocArray(&first, &format, 8));
  EXPECT_OK(hipMallocArray(&second, &format, 8));
  EXPECT_OK(hipMemcpyHtoAAsync(first, 0, "abcdefgh", 8, nullptr));
  EXPECT_OK(hipMemcpyAtoA(second, 0, first, 6, 2));
  EXPECT_OK(hipMemcpy2DArrayToArray(second, 2, 0, first, 3, 0, 3, 1, hipMemcpyDefault));
  EXPECT_OK(hipMemcpyAtoD(device, first, 0, 3));
  EXPECT_OK(hipMemcpy(device + 4, device, 3, hipMemcpyDeviceToDeviceNoCU));
  EXPECT_OK(hipMemcpyDtoA(second, 5, device + 4, 3));
  EXPECT_EQ(hipMemcpyAtoA(second, 7, first, 0, 2), hipErrorInvalidValue);
  EXPECT_OK(hipMemcpyAtoHAsync(host, second, 0, 8, nullptr));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_STREQ(host, "ghdefabc");
}

TEST_F(NewerFunctions, AddAndChangeNodesOfAnyType) {
  int first = 0, second = 0;
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  hipGraphExec_t executable = nullptr;
  hipGraphNodeParams parameters{};
  hipGraphInstantiateParams how{};
  EXPECT_OK(hipGraphCreate(&graph, 0));
  parameters.type = hipGraphNodeTypeExtSemaphoreWait;
  EXPECT_EQ(hipGraphAddNode(&node, graph, nullptr, 0, &parameters), hipErrorNotSupported);
  parameters.type = hipGraphNodeTypeHost;
  parameters.host = {increment, &first};
  EXPECT_OK(hipGraphAddNode(&node, graph, nullptr, 0, &parameters));
  how.flags = 16;
  EXPECT_EQ(hipGraphInstantiateWithParams(&executable, graph, &how), hipErrorInvalidValue);
  EXPECT_EQ(how.result_out, hipGraphInstantiateError);
  how.flags = hipGraphInstantiateFlagUpload;
  EXPECT_OK(hipGraphInstantiateWithParams(&executable, graph, &how));
  EXPECT_EQ(how.result_out, hipGraphInstantiateSuccess);
  EXPECT_OK(hipGraphLaunch(executable, nullptr));
#if TESTED_HIP >= 603
  unsigned long long flags = 0;
  EXPECT_OK(hipGraphExecGetFlags(executable, &flags));
  EXPECT_EQ(flags, how.flags);
  parameters.host.userData = &second;
  EXPECT_OK(hipGraphExecNodeSetParams(executable, node, &parameters));
  EXPECT_OK(hipGraphLaunch(executable, nullptr));
  EXPECT_OK(hipGraphNodeSetParams(node, &parameters));
  hipHostNodeParams reported{};
  EXPECT_OK(hipGraphHostNodeGetParams(node, &reported));
  EXPECT_EQ(reported.userData, &second);
#endif
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(first, 1);
  EXPECT_EQ(second, by_version(0, {{603, 1}}));
}
#endif

#if TESTED_HIP >= 702
TEST_F(NewerFunctions, TellStreamsApart) {
  unsigned long long null = 0, legacy = 0, other = 0;
  EXPECT_OK(hipStreamGetId(nullptr, &null));
  EXPECT_OK(hipStreamGetId(hipStreamLegacy, &legacy));
  EXPECT_OK(hipStreamGetId(new_stream(), &other));
  EXPECT_EQ(null, legacy);
  EXPECT_NE(null, other);
}

TEST_F(NewerFunctions, FillRectanglesOfWideElements) {
  auto* halves = pinned_memory<uint16_t>(6);
  EXPECT_OK(hipMemsetD2D16(halves, 3 * sizeof *halves, 0x0102, 2, 2));
  EXPECT_EQ(std::vector(halves, halves + 6),
            std::vector<uint16_t>({0x102, 0x102, 0, 0x102, 0x102, 0}));
  EXPECT_EQ(hipMemsetD2D32Async(halves, 8, 0, 2, 2, nullptr), hipErrorInvalidValue);
}

TEST_F(NewerFunctions, CopyABatchOrNoneOfIt) {
  char *bytes = pinned_memory(4), source[] = "abcd";
  void *to[] = {bytes, bytes + 1}, *from[] = {source + 3, source};
  size_t sizes[] = {1, 4}, failed = 0;
  EXPECT_EQ(hipMemcpyBatchAsync(to, from, sizes, 2, nullptr, nullptr, 0, &failed),
            hipErrorInvalidValue);
  EXPECT_EQ(failed, 1U);
  EXPECT_STREQ(bytes, "");
  sizes[1] = 2;
  EXPECT_OK(hipMemcpyBatchAsync(to, from, sizes, 2, nullptr, nullptr, 0, &failed));
  EXPECT_STREQ(bytes, "dab");
}

TEST_F(NewerFunctions, CopyABoxBetweenDevices) {
  hipMemcpy3DPeerParms p{};
  p.srcPtr = make_hipPitchedPtr(device_memory(4), 2, 2, 2);
  EXPECT_OK(hipMemset(p.srcPtr.ptr, 'a', 4));
  EXPECT_OK(hipSetDevice(1));
  p.dstPtr = make_hipPitchedPtr(device_memory(4), 2, 2, 2);
  p.dstPos.x = p.dstDevice = 1;
  p.extent = {1, 2, 1};
  EXPECT_OK(hipMemcpy3DPeer(&p));
  EXPECT_EQ(std::string(static_cast<char*>(p.dstPtr.ptr), 4), std::string("\0a\0a", 4));
  p.dstDevice = 2;
  EXPECT_EQ(hipMemcpy3DPeerAsync(&p), hipErrorInvalidDevice);
}

TEST_F(NewerFunctions, AdviseByLocation) {
  void* managed = nullptr;
  int preferred = 0, prefetched = 0;
  EXPECT_OK(hipMallocManaged(&managed, 1));
  EXPECT_OK(
      hipMemAdvise_v2(managed, 1, hipMemAdviseSetPreferredLocation, {hipMemLocationTypeHost, 0}));
  EXPECT_OK(hipMemPrefetchAsync_v2(managed, 1, {hipMemLocationTypeDevice, 1}, 0));
  EXPECT_OK(hipMemRangeGetAttribute(&preferred, sizeof(int), hipMemRangeAttributePreferredLocation,
                                    managed, 1));
  EXPECT_OK(hipMemRangeGetAttribute(&prefetched, sizeof(int),
                                    hipMemRangeAttributeLastPrefetchLocation, managed, 1));
  EXPECT_EQ(preferred, hipCpuDeviceId);
  EXPECT_EQ(prefetched, 1);
}
#endif
