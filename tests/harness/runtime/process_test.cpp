// The environment, fork, exit, and sharing between processes.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>
#include <string>

#include "support.h"

using Processes = RuntimeTest;

namespace {

// Whether the expectations in `body` hold in a forked child.
bool holds_in_child(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    std::fflush(stdout);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

// Prints which of four devices are visible with this one variable set.
[[noreturn]] void list_devices(const char* variable, const char* value) {
  setenv("HIT_CPU_DEVICES", "4", 1);
  setenv(variable, value, 1);
  std::string list;
  hipDeviceProp_t properties{};
  for (int i = 0; hipGetDeviceProperties(&properties, i) == hipSuccess; ++i) {
    list += std::to_string(properties.pciBusID - 1);
  }
  std::fprintf(stderr, "[%s] %s", list.c_str(), hipGetErrorName(hipGetLastError()));
  _exit(0);
}

// This style of death test starts the program afresh, so the environment is read again.
void expect_devices(const char* variable, const char* value, const char* pattern) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(list_devices(variable, value), testing::ExitedWithCode(0), pattern) << value;
}

}  // namespace

TEST(Environment, MasksChooseAndOrderDevices) {
  expect_devices("HIP_VISIBLE_DEVICES", "3, 1", R"(\[31\])");
  expect_devices("CUDA_VISIBLE_DEVICES", "2,2,0,9,1", R"(\[20\])");
  expect_devices("ROCR_VISIBLE_DEVICES", "-1", R"(\[\] hipErrorNoDevice)");
}

TEST(Environment, NonsenseIsNamed) {
  expect_devices("HIT_CPU_DEVICES", "two", "HIT_CPU_DEVICES must be .* not 'two'.*NoDevice");
  expect_devices("HIT_CPU_MEMORY_MIB", "4G", "HIT_CPU_MEMORY_MIB must be .* not '4G'.*NoDevice");
}

TEST_F(Processes, ExitLetsShortWorkFinishButNotEndlessWork) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave_work = [] {
    const hipHostFn_t speak_late = [](void*) {
      usleep(20'000);
      std::fputs("finished\n", stderr);
    };
    (void)hipLaunchHostFunc(nullptr, speak_late, nullptr);
    (void)hipStreamWaitValue32(nullptr, pinned_memory<uint32_t>(1), 1, hipStreamWaitValueEq);
    std::exit(3);
  };
  EXPECT_EXIT(leave_work(), testing::ExitedWithCode(3), "finished\n.*still has work");
}

TEST_F(Processes, AChildCanUseAStreamThatWasBusyAtTheFork) {
  hipStream_t stream = new_stream();
  int count = 0;
  Gate gate(stream);
  EXPECT_OK(hipLaunchHostFunc(stream, increment, &count));
  EXPECT_TRUE(holds_in_child([&] {
    EXPECT_OK(hipLaunchHostFunc(stream, increment, &count));
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT_EQ(count, 1);
  }));
  gate.open();
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(count, 1);
}

TEST_F(Processes, ShareMemory) {
  int* exported = device_memory<int>(2000);
  EXPECT_OK(hipMemsetD32(exported, 5, 2000));
  hipIpcMemHandle_t handle{};
  void* opened = nullptr;
  EXPECT_EQ(hipIpcOpenMemHandle(&opened, handle, 0), hipErrorInvalidValue);
  EXPECT_OK(hipIpcGetMemHandle(&handle, exported));
  EXPECT_EQ(hipIpcOpenMemHandle(&opened, handle, 0), hipErrorInvalidContext);
  EXPECT_TRUE(holds_in_child([&] {
    ASSERT_EQ(hipIpcOpenMemHandle(&opened, handle, 0), hipSuccess);
    increment(static_cast<int*>(opened) + 1999);
    EXPECT_OK(hipIpcCloseMemHandle(opened));
  }));
  EXPECT_EQ(exported[1999], 6);
  EXPECT_OK(hipFree(exported));
  EXPECT_TRUE(holds_in_child(
      [&] { EXPECT_EQ(hipIpcOpenMemHandle(&opened, handle, 0), hipErrorInvalidHandle); }));
}

TEST_F(Processes, ShareEvents) {
  hipEvent_t event = new_event(hipEventInterprocess | hipEventDisableTiming);
  hipIpcEventHandle_t handle{};
  EXPECT_OK(hipIpcGetEventHandle(&handle, event));
  const auto child_sees = [&](hipError_t expected) {
    return holds_in_child([&] {
      hipEvent_t opened = nullptr;
      EXPECT_OK(hipIpcOpenEventHandle(&opened, handle));
      EXPECT_EQ(hipEventQuery(opened), expected);
    });
  };
  Gate gate(nullptr);
  EXPECT_OK(hipEventRecord(event, nullptr));
  EXPECT_TRUE(child_sees(hipErrorNotReady));
  gate.open();
  EXPECT_OK(hipEventSynchronize(event));
  EXPECT_TRUE(child_sees(hipSuccess));
}
