// Plays the scenario that its first argument names. Only passed() can make it end with status 0.
#include "suite.h"

#include <pthread.h>
#include <atomic>
#include <functional>

#include "timer.h"

namespace {

void inVoid() { passed(); }

template <typename T>
void inVoidTemplate() {
  passed();
}

struct Fixture {
  static void inStaticMember() { passed(); }
};

int inHelper() { passed(); }

void* inThread(void*) { passed(); }

void passInThread() {
  pthread_t thread;
  void* result = &thread;
  pthread_create(&thread, nullptr, inThread, nullptr);
  pthread_join(thread, &result);
  exit(result == nullptr ? 0 : 2);
}

void passInLambda() {
  const auto check = [](bool broken) {
    if (broken) return 2;
    passed();
  };
  exit(check(false));
}

int branch(bool fine) {
  // clang-format off
  if (fine) passed(); else failed("the other branch");
  // clang-format on
}

void withoutSemicolons() {
  // clang-format off
  HIPCHECK(hipSetDevice(0))
  const int declared = 1;
  if (declared) { warn("%d warning", declared) }
  // clang-format on
  passed();
}

void failAfterOutput() {
  std::ios::sync_with_stdio(false);
  std::cout << "from iostream\n";
  printf("from stdio\n");
  failed("and so on");
}

void failInThreads() {
  atexit(abort);
  auto threads = tabulate(8, [](size_t) { return std::thread([] { failed("thread gave up"); }); });
  for (std::thread& thread : threads) thread.join();
}

void failInCallback() {
  const hipStreamCallback_t giveUp = [](hipStream_t, hipError_t, void*) {
    failed("callback gave up");
  };
  HIPCHECK(hipStreamAddCallback(nullptr, giveUp, nullptr, 0));
  HIPCHECK(hipDeviceSynchronize());
}

void runKernels() {
  const size_t count = 1001;
  const auto inputs = countUp(count);
  const auto doubled = tabulate(count, [](size_t i) { return 2 * i; });
  const DeviceArray<int> in(inputs), out(count);
  const int* a = in;
  hipLaunchKernelGGL(HipTest::vectorADD, 3, 7, 0, nullptr, hipLaunchParm{}, a, a, out.get(), count);
  CHECK_EQ(out.read(), doubled);
  hipLaunchKernelGGL(HipTest::addCount, 3, 7, 0, nullptr, a, out.get(), count, 4);
  CHECK_EQ(out.read(), plus(inputs, 4));
  hipLaunchKernelGGL(HipTest::vectorADDReverse, 50, 64, 0, nullptr, hipLaunchParm{}, a, a,
                     out.get(), count);
  CHECK_EQ(out.read(), doubled);
  hipLaunchKernelGGL(HipTest::addCountReverse, 3, 7, 0, nullptr, a, out.get(), count, 5);
  CHECK_EQ(out.read(), plus(inputs, 5));
  hipLaunchKernelGGL(HipTest::memsetReverse, 3, 7, 0, nullptr, out.get(), 9, count);
  CHECK_EQ(out.read(), 9);

  CHECK_EQ(HipTest::setNumBlocks(1U << 31, 256, 257), 2);
  CHECK_EQ(HipTest::setNumBlocks(6, 1U << 31, SIZE_MAX),
           6 * deviceProperties().multiProcessorCount);
  passed();
}

void runParsers() {
  int number = 0;
  unsigned count = 7;
  HIPASSERT(HipTest::parseInt("0xFFFFFFFE", &number));
  for (const char* bad : {"", "1x", "0x100000000", "-2147483649"})
    HIPASSERT(!HipTest::parseInt(bad, &number));
  HIPASSERT(!HipTest::parseUInt("-1", &count));
  CHECK_EQ(number, -2);
  CHECK_EQ(count, 7);
  CHECK_EQ(getHostThreadCount(1, 1), 1);
  CHECK_EQ(getHostThreadCount(SIZE_MAX), 0);
  passed();
}

void runTimer() {
  CPerfCounter timer;
  const long long start = HipTest::get_time();
  for (int lap = 0; lap < 2; ++lap) {
    timer.Start();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    timer.Stop();
    timer.Stop();
  }
  const double milliseconds = HipTest::elapsed_time(start, HipTest::get_time() + 1);
  CHECK_BETWEEN(timer.GetElapsedTime() * 1000, 10, milliseconds);
  timer.Reset();
  CHECK_EQ(timer.GetElapsedTime(), 0);
  passed();
}

void useHelpersAsValues() {
  int values[] = {1, 2};
  const std::atomic<int> count(2);
  HipTest::checkTest<int>(values, values, count);
  std::thread(HipTest::checkTest<int>, values, values, 2, true).join();
  const std::function<void*(size_t)> allocate = HipTest::Unpinned::Alloc;
  free(allocate(1));
  passed();
}

void printOptions(int argc, char** argv, bool strict) {
  const int rest = HipTest::parseStandardArguments(argc, argv, strict);
  printf("N=%zu tests=%d iterations=%d byte=%d word=%x rest=", N, p_tests, iterations,
         static_cast<uint8_t>(memsetval), memsetD32val);
  for (int i = 1; i < rest; ++i) printf("%s,", argv[i]);
}

}  // namespace

int main(int argc, char** argv) {
  const auto is = [name = std::string(argv[1])](const char* scenario) { return name == scenario; };
  int right[] = {1, 2, 3, 4, 5, 6};
  int wrong[] = {1, 2, 9, 4, 5, 6};
  int lastWrong[] = {1, 2, 3, 4, 5, 0};
  int sums[] = {2, 4, 7};
  int* array = nullptr;
  const std::vector<int> values = {1, 2, 3};

  if (is("passed-in-void")) inVoid();
  if (is("passed-in-void-template")) inVoidTemplate<int>();
  if (is("passed-in-static-member")) Fixture::inStaticMember();
  if (is("passed-in-thread")) passInThread();
  if (is("passed-in-lambda")) passInLambda();
  if (is("passed-after-unfinished-line") && printf("NOT ") > 0) passed();
  if (is("passed-in-untaken-branch")) return branch(false);
  if (is("no-semicolons")) withoutSemicolons();
  if (is("kernels")) runKernels();
  if (is("parsers")) runParsers();
  if (is("timer")) runTimer();
  if (is("helpers-as-values")) useHelpersAsValues();
  if (is("options") || is("strict-options")) printOptions(argc - 1, argv + 1, !is("options"));

  if (is("failure-after-passed-in-helper") && inHelper() == 0) failed("the caller went on");
  if (is("failure-after-output")) failAfterOutput();
  if (is("failure-in-threads")) failInThreads();
  if (is("failure-in-callback")) failInCallback();
  if (is("assert")) HIPASSERT(7 % 4 == 0);
  if (is("hipcheck")) HIPCHECK(hipSetDevice(-1));
  if (is("hipcheck-api")) HIPCHECK_API(hipSetDevice(0), hipErrorInvalidValue);
  if (is("check-test")) HipTest::checkTest(right, wrong, 6);
  if (is("check-test-expecting-mismatch")) HipTest::checkTest(right, right, 6, false);
  if (is("check-vector-add")) HipTest::checkVectorADD(right, right, sums, 3);
  if (is("check-array")) HipTest::checkArray(right, lastWrong, 2, 3);
  if (is("check-close")) HipTest::checkClose(right, wrong, 6, HipTest::withinAbs(5));
  if (is("free-arrays")) HipTest::freeArrays(right, array, array, array, array, array, false);
  if (is("no-threads")) HipTest::setNumBlocks(1, 0, 1);
  if (is("huge-array")) HipTest::initArraysForHost<int>(&array, nullptr, nullptr, SIZE_MAX / 2);

  if (is("suite-vectors")) CHECK_EQ(values, std::vector{1, 5, 5});
  if (is("suite-lengths")) CHECK_EQ(values, std::vector{1, 2});
  if (is("suite-signs")) CHECK_EQ(-1, SIZE_MAX);
  if (is("suite-nan")) CHECK_NEAR(NAN, 1, 0.5);
  if (is("suite-near")) CHECK_NEAR(1.25, 1, 0.2);
  if (is("suite-between")) CHECK_BETWEEN(3, 1, 2);
  if (is("suite-refused")) CHECK_REFUSED(hipSetDevice(0));
  if (is("suite-skip")) skip("no such hardware");
  return 2;
}
