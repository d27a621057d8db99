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

TEST_F(Devices, TheCurrentOneAndTheLastErrorBelongToTheThread) {
  EXPECT_OK(hipSetDevice(1));
  EXPECT_EQ(hipSetDevice(2), hipErrorInvalidDevice);
  int device = -1;
  std::thread([&] {
    EXPECT_OK(hipGetDevice(&device));
    EXPECT_OK(hipGetLastError());
  }).join();
  EXPECT_EQ(device, 0);
  EXPECT_OK(hipGetDevice(&device));
  EXPECT_EQ(device, 1);
  EXPECT_EQ(hipPeekAtLastError(), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
  EXPECT_OK(hipGetLastError());
}

TEST_F(Devices, ErrorsHaveTheirCurrentNames) {
  const char* name = nullptr;
  EXPECT_OK(hipDrvGetErrorName(hipErrorNotReady, &name));
  EXPECT_STREQ(name, "hipErrorNotReady");
  EXPECT_EQ(hipDrvGetErrorString(static_cast<hipError_t>(997), &name), hipErrorInvalidValue);
  EXPECT_STREQ(hipGetErrorName(hipSuccess), "hipSuccess");
  EXPECT_STREQ(hipGetErrorName(hipErrorMemoryAllocation), "hipErrorOutOfMemory");
  EXPECT_STREQ(hipGetErrorName(static_cast<hipError_t>(1000)), "hipErrorUnknown");
}

TEST_F(Devices, AnUnsupportedFunctionSaysSo) {
  void* address = nullptr;
  testing::internal::CaptureStderr();
  EXPECT_EQ(hipMemAddressReserve(&address, 4096, 0, nullptr, 0), hipErrorNotSupported);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "hit CPU device: hipMemAddressReserve is not supported\n");
  EXPECT_EQ(hipGetLastError(), hipErrorNotSupported);
}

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
  EXPECT_EQ(hipStreamQuery(lost_stream), hipErrorInvalidHandle);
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
  EXPECT_EQ(hipModuleUnload(module), hipErrorInvalidHandle);
  EXPECT_EQ(hipLaunchKernel(&module, 1, 1, nullptr, 0, nullptr), hipErrorInvalidDeviceFunction);
  EXPECT_EQ(hipMemcpyToSymbol(text.data(), text.data(), 1), hipErrorInvalidSymbol);
}
