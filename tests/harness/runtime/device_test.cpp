#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <string>

#include "support.h"

using Devices = RuntimeTest;

TEST_F(Devices, SayWhatTheyAre) {
  hipDeviceProp_t properties{};
  EXPECT_OK(hipGetDeviceProperties(&properties, 1));
  EXPECT_STREQ(properties.name, "hit CPU device");
  EXPECT_EQ(properties.totalGlobalMem, size_t{64} << 20);
  char id[16];
  int device = -1;
  EXPECT_OK(hipDeviceGetPCIBusId(id, sizeof id, 1));
  EXPECT_OK(hipDeviceGetByPCIBusId(&device, id));
  EXPECT_EQ(device, 1);
  EXPECT_EQ(hipGetDeviceProperties(&properties, 2), hipErrorInvalidDevice);
}

TEST_F(Devices, TheCurrentOneBelongsToTheThread) {
  EXPECT_OK(hipSetDevice(1));
  EXPECT_EQ(hipSetDevice(2), hipErrorInvalidDevice);
  int device = -1;
  std::thread([&] { EXPECT_OK(hipGetDevice(&device)); }).join();
  EXPECT_EQ(device, 0);
  EXPECT_OK(hipGetDevice(&device));
  EXPECT_EQ(device, 1);
}

TEST_F(Devices, AnswerOddQuestionsAsRocmDoes) {
  char id[12];
  int device = 0;
  unsigned flags = 0;
  EXPECT_EQ(hipDeviceGetPCIBusId(id, sizeof id, 0),
            by_version(hipSuccess, {{505, hipErrorInvalidValue}}));
  EXPECT_EQ(hipDeviceGetByPCIBusId(&device, "0000:7f:00.0"), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceDisablePeerAccess(0), hipErrorInvalidDevice);
  EXPECT_EQ(hipDevicePrimaryCtxSetFlags(0, 0), hipErrorContextAlreadyInUse);
  EXPECT_OK(hipSetDeviceFlags(hipDeviceScheduleSpin | hipDeviceMapHost));
  EXPECT_OK(hipGetDeviceFlags(&flags));
  EXPECT_EQ(flags, unsigned{hipDeviceScheduleSpin});
}

#if TESTED_HIP >= 503
TEST_F(Devices, KeepALimitThatTheyCanMeet) {
  size_t bytes = 0;
  EXPECT_OK(hipDeviceSetLimit(hipLimitStackSize, 4096));
  EXPECT_EQ(hipDeviceSetLimit(hipLimitStackSize, size_t{1} << 30), hipErrorInvalidValue);
  EXPECT_OK(hipDeviceGetLimit(&bytes, hipLimitStackSize));
  EXPECT_EQ(bytes, 4096U);
  EXPECT_EQ(hipDeviceSetLimit(hipLimitPrintfFifoSize, 1), hipErrorUnsupportedLimit);
}
#endif

#if TESTED_HIP >= 600
TEST_F(Devices, HavePropertiesThatAgreeWithTheirAttributes) {
  hipDeviceProp_t p{};
  hipUUID uuid{};
  EXPECT_OK(hipGetDeviceProperties(&p, 1));
  EXPECT_OK(hipDeviceGetUuid(&uuid, 1));
  EXPECT_EQ(std::string(p.uuid.bytes, 16), std::string(uuid.bytes, 16));
  const std::pair<hipDeviceAttribute_t, int> pairs[] = {
      {hipDeviceAttributeHostRegisterSupported, p.hostRegisterSupported},
      {hipDeviceAttributeMaxBlocksPerMultiProcessor, p.maxBlocksPerMultiProcessor},
      {hipDeviceAttributeMaxRegistersPerMultiprocessor, p.regsPerMultiprocessor},
      {hipDeviceAttributeMaxSurface1D, p.maxSurface1D},
      {hipDeviceAttributeMemoryPoolsSupported, p.memoryPoolsSupported},
      {hipDeviceAttributeSharedMemPerBlockOptin, p.sharedMemPerBlockOptin},
      {hipDeviceAttributeUnifiedAddressing, p.unifiedAddressing},
      {hipDeviceAttributeWallClockRate, p.clockRate},
  };
  for (const auto& [attribute, property] : pairs) {
    int value = 0;
    EXPECT_OK(hipDeviceGetAttribute(&value, attribute, 1));
    EXPECT_EQ(value, property) << attribute;
    EXPECT_GT(value, 0) << attribute;
  }
}
#endif

TEST_F(Devices, AResetDestroysOnlyThatDevicesResources) {
  hipStream_t kept_stream = new_stream();
  char* kept = device_memory(1);
  EXPECT_OK(hipSetDevice(1));
  hipStream_t lost_stream = new_stream();
  char* lost = device_memory(1);
  EXPECT_OK(hipDeviceEnablePeerAccess(0, 0));
  EXPECT_EQ(hipDeviceEnablePeerAccess(0, 0), hipErrorPeerAccessAlreadyEnabled);
  EXPECT_OK(hipDeviceReset());
  EXPECT_EQ(hipDeviceDisablePeerAccess(0), hipErrorPeerAccessNotEnabled);
  EXPECT_EQ(hipStreamQuery(lost_stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipFree(lost), hipErrorInvalidValue);
  EXPECT_OK(hipStreamQuery(kept_stream));
  EXPECT_OK(hipFree(kept));
}

TEST_F(Devices, ContextsAreAStackThatSelectsOne) {
  hipCtx_t outer = nullptr, inner = nullptr, popped = nullptr;
  int device = -1;
  EXPECT_OK(hipCtxCreate(&outer, 0, 0));
  EXPECT_OK(hipCtxCreate(&inner, 0, 1));
  EXPECT_OK(hipGetDevice(&device));
  EXPECT_EQ(device, 1);
  EXPECT_OK(hipCtxPopCurrent(&popped));
  EXPECT_EQ(popped, inner);
  EXPECT_OK(hipCtxGetDevice(&device));
  EXPECT_EQ(device, 0);
  EXPECT_OK(hipCtxDestroy(inner));
  EXPECT_OK(hipCtxDestroy(outer));
  EXPECT_EQ(hipCtxPushCurrent(inner), hipErrorInvalidContext);
  EXPECT_EQ(hipCtxPopCurrent(&popped), hipErrorInvalidContext);
}

TEST_F(Devices, RefuseWhatIsNotCode) {
  hipModule_t module = nullptr;
  const std::string text(200, 'x');
  EXPECT_EQ(hipModuleLoad(&module, "no such file"), hipErrorFileNotFound);
  EXPECT_EQ(hipModuleLoadData(&module, text.c_str()), hipErrorInvalidImage);
  const std::string empty = testing::TempDir() + "empty-" + std::to_string(getpid());
  std::ofstream{empty}.close();
  EXPECT_EQ(hipModuleLoad(&module, empty.c_str()),
            by_version(hipErrorInvalidValue, {{700, hipErrorInvalidImage}}));
  std::remove(empty.c_str());
  EXPECT_EQ(hipModuleUnload(module), hipErrorInvalidHandle);
  EXPECT_EQ(hipLaunchKernel(&module, 1, 1, nullptr, 0, nullptr), hipErrorInvalidDeviceFunction);
  EXPECT_EQ(hipMemcpyToSymbol(text.data(), text.data(), 1), hipErrorInvalidSymbol);
}
