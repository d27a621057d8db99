#include <numeric>
#include <vector>

#include "support.h"

using Streams = RuntimeTest;

TEST_F(Streams, WorkIsAsynchronousAndInOrder) {
  hipStream_t stream = new_stream();
  int *device = device_memory<int>(1), *host = pinned_memory<int>(1);
  Gate gate(stream);
  EXPECT_OK(hipMemsetD32Async(device, 41, 1, stream));
  EXPECT_OK(hipMemcpyAsync(host, device, sizeof(int), hipMemcpyDeviceToHost, stream));
  EXPECT_OK(hipLaunchHostFunc(stream, increment, host));
  EXPECT_EQ(hipStreamQuery(stream), hipErrorNotReady);
  EXPECT_EQ(*host, 0);
  gate.open();
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(*host, 42);
  EXPECT_OK(hipStreamQuery(stream));
  EXPECT_OK(hipGetLastError());
}

TEST_F(Streams, TheNullStreamWaitsForBlockingStreams) {
  hipStream_t stream = new_stream();
  int count = 0;
  Gate gate(stream);
  EXPECT_OK(hipLaunchHostFunc(stream, increment, &count));
  EXPECT_EQ(hipStreamQuery(nullptr), hipErrorNotReady);
  hipEvent_t event = new_event();
  EXPECT_OK(hipEventRecord(event, nullptr));
  EXPECT_EQ(hipEventQuery(event), hipErrorNotReady);
  gate.open();
  int copy = 0;
  EXPECT_OK(hipMemcpy(&copy, &count, sizeof count, hipMemcpyHostToHost));
  EXPECT_EQ(copy, 1);
}

TEST_F(Streams, BlockingStreamsWaitForTheNullStream) {
  hipEvent_t event = new_event();
  const Gate gate(nullptr);
  for (hipStream_t stream : {new_stream(), hipStreamPerThread}) {
    EXPECT_OK(hipEventRecord(event, stream));
    EXPECT_EQ(hipEventQuery(event), hipErrorNotReady);
  }
}

TEST_F(Streams, NonBlockingStreamsAndOtherDevicesGoTheirOwnWay) {
  hipStream_t held = new_stream(hipStreamNonBlocking), running = new_stream(hipStreamNonBlocking);
  int count = 0;
  const Gate held_gate(held);
  EXPECT_OK(hipLaunchHostFunc(nullptr, increment, &count));
  EXPECT_OK(hipStreamSynchronize(nullptr));
  const Gate null_gate(nullptr);
  EXPECT_OK(hipLaunchHostFunc(running, increment, &count));
  EXPECT_OK(hipStreamSynchronize(running));
  EXPECT_OK(hipSetDevice(1));
  EXPECT_OK(hipLaunchHostFunc(nullptr, increment, &count));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(count, 3);
}

TEST_F(Streams, ADestroyedStreamFinishesItsWork) {
  hipStream_t stream = new_stream(hipStreamNonBlocking);
  int count = 0;
  Gate gate(stream);
  EXPECT_OK(hipLaunchHostFunc(stream, increment, &count));
  EXPECT_OK(hipStreamDestroy(stream));
  EXPECT_EQ(hipStreamQuery(stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipStreamDestroy(stream), hipErrorContextIsDestroyed);
  gate.open();
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(count, 1);
}

TEST_F(Streams, BadArgumentsAreRefused) {
  hipStream_t stream = nullptr;
  EXPECT_EQ(hipStreamCreate(nullptr), hipErrorInvalidValue);
  EXPECT_EQ(hipStreamCreateWithFlags(&stream, 2), hipErrorInvalidValue);
  EXPECT_EQ(hipStreamDestroy(nullptr), hipErrorInvalidHandle);
  EXPECT_EQ(hipStreamDestroy(hipStreamPerThread), hipErrorInvalidHandle);
  EXPECT_EQ(hipStreamSynchronize(reinterpret_cast<hipStream_t>(new_event())),
            hipErrorContextIsDestroyed);
  unsigned flags = 0;
  EXPECT_EQ(hipStreamGetFlags(nullptr, &flags), hipErrorInvalidValue);
  EXPECT_EQ(hipLaunchHostFunc(nullptr, nullptr, nullptr), hipErrorInvalidValue);
}

TEST_F(Streams, EachThreadHasItsOwn) {
  const Gate gate(hipStreamPerThread);
  EXPECT_EQ(hipStreamQuery(hipStreamPerThread), hipErrorNotReady);
  std::thread([] { EXPECT_OK(hipStreamQuery(hipStreamPerThread)); }).join();
}

TEST_F(Streams, ACallbackThatWaitsForItsOwnStreamGetsAnError) {
  const hipStreamCallback_t wait = [](hipStream_t stream, hipError_t, void* results) {
    int value = 0;
    static_cast<hipError_t*>(results)[0] = hipStreamSynchronize(stream);
    static_cast<hipError_t*>(results)[1] = hipMemcpy(&value, &value, 1, hipMemcpyDefault);
  };
  hipError_t results[2] = {};
  EXPECT_OK(hipStreamAddCallback(new_stream(), wait, results, 0));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(results[0], hipErrorIllegalState);
  EXPECT_EQ(results[1], hipErrorIllegalState);
}

TEST_F(Streams, WaitForAValueThatAnotherWrites) {
  struct Case {
    unsigned condition;
    uint32_t value, mask, blocks, releases;
  };
  hipStream_t waiter = new_stream(hipStreamNonBlocking), writer = new_stream(hipStreamNonBlocking);
  auto* word = pinned_memory<uint32_t>(1);
  for (const Case& c : {Case{hipStreamWaitValueGte, 4, 0xf, 0xf3, 0x04},
                        Case{hipStreamWaitValueEq, 0x11, 0xff, 0x12, 0x111},
                        Case{hipStreamWaitValueAnd, 0xf0a, 0xff, 0xf05, 0x002},
                        Case{hipStreamWaitValueNor, 0xe, 0xf, 0x1, 0x2}}) {
    *word = c.blocks;
    EXPECT_OK(hipStreamWaitValue32(waiter, word, c.value, c.condition, c.mask));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));  // time to pass wrongly
    EXPECT_EQ(hipStreamQuery(waiter), hipErrorNotReady) << "condition " << c.condition;
    EXPECT_OK(hipStreamWriteValue32(writer, word, c.releases, 0));
    EXPECT_OK(hipDeviceSynchronize());
  }
}

// The counter is a plain int, so ThreadSanitizer sees any two tasks that overlap.
TEST_F(Streams, ManyThreadsShareOne) {
  constexpr int kThreads = 6, kRounds = 150;
  hipStream_t shared = new_stream();
  int count = 0;
  std::vector<std::thread> threads(kThreads);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int round = 1, seen = 0; round <= kRounds; ++round) {
        EXPECT_OK(hipLaunchHostFunc(round % 2 == 0 ? shared : nullptr, increment, &count));
        EXPECT_OK(hipMemcpyWithStream(&seen, &count, sizeof seen, hipMemcpyDefault, shared));
        EXPECT_GE(seen, round);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(count, kThreads * kRounds);
}

TEST_F(Streams, ComeAndGoWhileOthersSynchronize) {
  std::vector<int> counts(4);
  std::vector<std::thread> threads;
  threads.reserve(counts.size());
  for (int& count : counts) {
    threads.emplace_back([&count] {
      for (int round = 0; round < 50; ++round) {
        hipStream_t stream = new_stream();
        EXPECT_OK(hipLaunchHostFunc(stream, increment, &count));
        EXPECT_OK(hipStreamDestroy(stream));
        EXPECT_OK(round % 2 == 0 ? hipDeviceSynchronize() : hipFree(device_memory(1)));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0), 200);
}
