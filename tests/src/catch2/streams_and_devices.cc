// Guards, expected errors and checks from threads, as a Catch2 test uses them.

/* HIT_START
 * BUILD: %t %s
 * TEST_CASES: %t
 * HIT_END
 */

#include <hip_test_common.hh>

namespace {

void fillAndReadBack(unsigned char value, hipStream_t stream, unsigned char* device, size_t bytes) {
  std::vector<unsigned char> host(bytes);
  HIP_CHECK_THREAD(hipMemsetAsync(device, value, bytes, stream));
  HIP_CHECK_THREAD(hipMemcpyAsync(host.data(), device, bytes, hipMemcpyDeviceToHost, stream));
  HIP_CHECK_THREAD(hipStreamSynchronize(stream));
  REQUIRE_THREAD(host == std::vector<unsigned char>(bytes, value));
}

}  // namespace

TEST_CASE("Unit_hipMemsetAsync_FromThreads") {
  const size_t share = 4096;
  const int threadCount = 4;
  const StreamGuard guard(GENERATE(Streams::nullstream, Streams::perThread, Streams::created));
  const LinearAllocGuard<unsigned char> memory(LinearAllocs::hipMalloc, threadCount * share);

  std::vector<std::thread> threads;
  threads.reserve(threadCount);
  for (int i = 0; i < threadCount; ++i) {
    threads.emplace_back(fillAndReadBack, i + 1, guard.stream(), memory.ptr() + i * share, share);
  }
  for (std::thread& thread : threads) thread.join();
  HIP_CHECK_THREAD_FINALIZE();
}

TEST_CASE("Unit_hipStreamGetFlags_NonBlocking") {
  const StreamGuard guard(Streams::withFlags, hipStreamNonBlocking);
  unsigned flags = 0;
  HIP_CHECK(hipStreamGetFlags(guard.stream(), &flags));
  REQUIRE(flags == hipStreamNonBlocking);
}

TEST_CASE("Unit_hipSetDevice_Negative") {
  SECTION("below the first") { HIP_CHECK_ERROR(hipSetDevice(-1), hipErrorInvalidDevice); }
  SECTION("past the last") {
    HIP_CHECK_ERROR(hipSetDevice(HipTest::getDeviceCount()), hipErrorInvalidDevice);
  }
}
