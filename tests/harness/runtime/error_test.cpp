// The last error, the names of errors, and the codes for handles that are gone.
#include "support.h"

using Errors = RuntimeTest;

TEST_F(Errors, TheLastOneBelongsToTheThreadUntilItIsRead) {
  EXPECT_EQ(hipSetDevice(2), hipErrorInvalidDevice);
  std::thread([] { EXPECT_OK(hipGetLastError()); }).join();
  EXPECT_EQ(hipGetStreamDeviceId(nullptr), 0);  // returns no code, so it changes nothing
  EXPECT_EQ(hipPeekAtLastError(), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
  EXPECT_OK(hipGetLastError());
}

TEST_F(Errors, TheLastOneOutlastsOtherResultsOnlyInHip7) {
  EXPECT_EQ(hipSetDevice(2), hipErrorInvalidDevice);
  EXPECT_OK(hipSetDevice(0));
  EXPECT_EQ(hipGetLastError(), by_version(hipSuccess, {{700, hipErrorInvalidDevice}}));
  const Gate gate(nullptr);
  EXPECT_EQ(hipStreamQuery(nullptr), hipErrorNotReady);
  EXPECT_EQ(hipGetLastError(), by_version(hipErrorNotReady, {{700, hipSuccess}}));
}

#if TESTED_HIP >= 600
TEST_F(Errors, TheExtensionGivesTheLatestResult) {
  EXPECT_EQ(hipSetDevice(2), hipErrorInvalidDevice);
  EXPECT_EQ(hipExtGetLastError(), hipErrorInvalidDevice);
  EXPECT_OK(hipExtGetLastError());
  EXPECT_EQ(hipPeekAtLastError(), by_version(hipSuccess, {{604, hipErrorInvalidDevice}}));
  EXPECT_EQ(hipSetDevice(2), hipErrorInvalidDevice);
  EXPECT_OK(hipSetDevice(0));
  EXPECT_OK(hipExtGetLastError());
}
#endif

TEST_F(Errors, HaveTextsAfterHip52) {
  EXPECT_STREQ(hipGetErrorString(hipErrorInvalidValue),
               by_version("hipErrorInvalidValue", {{503, "invalid argument"}}));
}

TEST_F(Errors, HaveTheirCurrentNames) {
  const char* name = nullptr;
  EXPECT_OK(hipDrvGetErrorName(hipErrorNotReady, &name));
  EXPECT_STREQ(name, "hipErrorNotReady");
  EXPECT_EQ(hipDrvGetErrorString(static_cast<hipError_t>(997), &name), hipErrorInvalidValue);
  EXPECT_STREQ(hipGetErrorName(hipSuccess), "hipSuccess");
  EXPECT_STREQ(hipGetErrorName(hipErrorMemoryAllocation), "hipErrorOutOfMemory");
  EXPECT_STREQ(hipGetErrorName(static_cast<hipError_t>(1000)), "hipErrorUnknown");
}

TEST_F(Errors, AnUnsupportedFunctionSaysSo) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(hipMemMapArrayAsync(nullptr, 1, nullptr), hipErrorNotSupported);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "hit CPU device: hipMemMapArrayAsync is not supported\n");
  EXPECT_EQ(hipGetLastError(), hipErrorNotSupported);
}

TEST_F(Errors, ForADestroyedStreamDependOnTheFunction) {
  constexpr hipError_t kGone = hipErrorContextIsDestroyed, kValue = hipErrorInvalidValue,
                       kHandle = hipErrorInvalidHandle;
  hipStream_t stream = new_stream();
  hipEvent_t event = new_event();
  void* memory = nullptr;
  EXPECT_OK(hipStreamDestroy(stream));
  EXPECT_EQ(hipEventRecord(event, stream), kGone);
  EXPECT_EQ(hipStreamWaitEvent(stream, event, 0),
            by_version(kGone, {{506, kValue}, {507, kHandle}}));
  EXPECT_EQ(hipMallocAsync(&memory, 1, stream), by_version(kValue, {{602, kHandle}}));
  EXPECT_EQ(hipLaunchKernel(&memory, 1, 1, nullptr, 0, stream), kValue);
  EXPECT_EQ(hipLaunchCooperativeKernel(static_cast<const void*>(&memory), 1, 1, nullptr, 0, stream),
            by_version(kValue, {{603, kGone}, {700, kHandle}}));
  EXPECT_EQ(hipModuleLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr),
            by_version(kValue, {{700, kGone}}));
}

TEST_F(Errors, TellADestroyedHandleFromNull) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipArray_t array = nullptr;
  hipGraph_t graph = nullptr;
  EXPECT_EQ(hipEventDestroy(nullptr), hipErrorInvalidHandle);
  EXPECT_EQ(hipFreeArray(array), hipErrorInvalidValue);
  EXPECT_EQ(hipGraphDestroy(graph), hipErrorInvalidValue);
  EXPECT_OK(hipMallocArray(&array, &format, 1, 1));
  EXPECT_OK(hipGraphCreate(&graph, 0));
  EXPECT_OK(hipFreeArray(array));
  EXPECT_OK(hipGraphDestroy(graph));
  EXPECT_EQ(hipFreeArray(array), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipGraphDestroy(graph), hipErrorIllegalState);
}

#if TESTED_HIP >= 700
TEST_F(Errors, ForNullTexturesHaveTheirOwnCodes) {
  size_t offset = 0;
  const textureReference reference{};
  EXPECT_EQ(hipGetTextureAlignmentOffset(&offset, nullptr), hipErrorInvalidTexture);
  EXPECT_EQ(hipBindTextureToArray(&reference, nullptr, nullptr), hipErrorInvalidChannelDescriptor);
  EXPECT_EQ(hipBindTexture2D(&offset, &reference, nullptr, nullptr, 1, 1, 1), hipErrorNotFound);
}
#endif
