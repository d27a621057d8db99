#include <vector>

#include "support.h"

using Events = RuntimeTest;

TEST_F(Events, OneThatWasNeverRecordedIsComplete) {
  hipEvent_t event = new_event();
  float milliseconds = 0;
  EXPECT_OK(hipEventQuery(event));
  EXPECT_OK(hipEventSynchronize(event));
  EXPECT_OK(hipStreamWaitEvent(nullptr, event, 0));
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, event, event), hipErrorInvalidHandle);
}

TEST_F(Events, TellWhenTheStreamReachedThem) {
  hipEvent_t start = new_event(), stop = new_event();
  float milliseconds = 0;
  EXPECT_OK(hipEventRecord(start, nullptr));
  Gate gate(nullptr);
  EXPECT_OK(hipEventRecord(stop, nullptr));
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, stop), hipErrorNotReady);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  gate.open();
  EXPECT_OK(hipEventSynchronize(stop));
  EXPECT_OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT_GE(milliseconds, 5);
  EXPECT_OK(hipEventElapsedTime(&milliseconds, stop, start));
  EXPECT_LE(milliseconds, -5);
}

TEST_F(Events, AWaitIsForTheRecordBeforeIt) {
  hipStream_t first = new_stream(hipStreamNonBlocking), second = new_stream(hipStreamNonBlocking);
  hipEvent_t event = new_event();
  Gate gate(first);
  EXPECT_OK(hipEventRecord(event, first));
  EXPECT_OK(hipStreamWaitEvent(second, event, 0));
  EXPECT_OK(hipEventRecord(event, nullptr));
  EXPECT_OK(hipEventQuery(event));
  EXPECT_OK(hipEventDestroy(event));
  std::this_thread::sleep_for(std::chrono::milliseconds(2));  // time to pass wrongly
  EXPECT_EQ(hipStreamQuery(second), hipErrorNotReady);
  gate.open();
  EXPECT_OK(hipStreamSynchronize(second));
}

// The counter is a plain int, so ThreadSanitizer sees any two tasks that overlap.
TEST_F(Events, OrderStreamsAcrossDevices) {
  hipStream_t streams[2];
  hipEvent_t events[2];
  for (const int device : {0, 1}) {
    EXPECT_OK(hipSetDevice(device));
    streams[device] = new_stream(hipStreamNonBlocking);
    events[device] = new_event(hipEventDisableTiming);
  }
  int count = 0;
  for (int round = 0; round < 500; ++round) {
    const int own = round % 2;
    EXPECT_OK(hipStreamWaitEvent(streams[own], events[1 - own], 0));
    EXPECT_OK(hipLaunchHostFunc(streams[own], increment, &count));
    EXPECT_OK(hipEventRecord(events[own], streams[own]));
  }
  EXPECT_OK(hipEventSynchronize(events[1]));
  EXPECT_EQ(count, 500);
  EXPECT_EQ(hipEventRecord(events[0], streams[1]), hipErrorInvalidHandle);
}

TEST_F(Events, ManyThreadsRecordOne) {
  hipStream_t stream = new_stream();
  hipEvent_t event = new_event();
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int round = 1, count = 0; round <= 100; ++round) {
        EXPECT_OK(hipLaunchHostFunc(stream, increment, &count));
        EXPECT_OK(hipEventRecord(event, stream));
        EXPECT_OK(hipEventSynchronize(event));
        EXPECT_EQ(count, round);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Events, BadArgumentsAreRefused) {
  hipEvent_t event = nullptr;
  EXPECT_EQ(hipEventCreateWithFlags(&event, 8), hipErrorInvalidValue);
  EXPECT_EQ(hipEventCreateWithFlags(&event, hipEventInterprocess),
            by_version(hipSuccess, {{503, hipErrorInvalidValue}}));
  constexpr unsigned kDisableSystemFence = 0x20000000;
  EXPECT_EQ(hipEventCreateWithFlags(&event, kDisableSystemFence),
            by_version(hipErrorInvalidValue, {{506, hipSuccess}}));
  EXPECT_EQ(hipEventRecord(nullptr, nullptr), hipErrorInvalidHandle);
  event = new_event(hipEventDisableTiming);
  float milliseconds = 0;
  EXPECT_OK(hipEventRecord(event, nullptr));
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, event, event), hipErrorInvalidHandle);
  EXPECT_OK(hipEventDestroy(event));
  EXPECT_EQ(hipEventDestroy(event), hipErrorContextIsDestroyed);
}
