// NAP makes the host or the first kernel slow, which must change no finding.
#include <unistd.h>

#include <atomic>
#include <thread>

#include "twins.h"

bool napsAt(const char* place) {
  const char* nap = std::getenv("NAP");
  return nap != nullptr && nap == std::string(place);
}

void napOnHost() {
  if (napsAt("host")) usleep(20'000);
}

__global__ void nap(long long nanoseconds) {
  for (const long long start = clock64(); clock64() - start < nanoseconds;) {
  }
}

hipStream_t newStream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream = nullptr;
  ok(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

hipStream_t slowStream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream = newStream(flags);
  nap<<<1, 1, 0, stream>>>(napsAt("stream") ? 20'000'000 : 0);
  return stream;
}

hipEvent_t eventIn(hipStream_t stream) {
  hipEvent_t event = nullptr;
  ok(hipEventCreate(&event));
  ok(hipEventRecord(event, stream));
  return event;
}

__global__ void produce(int* data) {
  data[threadIdx.x] = 1;  // produce
}

__global__ void consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // consume
}

void twoStreams(bool fixed) {
  int *data = zeros(), *out = zeros();
  hipStream_t first = slowStream(), second = newStream();
  produce<<<1, 64, 0, first>>>(data);
  napOnHost();
  if (fixed) ok(hipStreamWaitEvent(second, eventIn(first), 0));
  consume<<<1, 64, 0, second>>>(data, out);
}

void earlyEvent(bool fixed) {
  int *data = zeros(), *out = zeros();
  hipStream_t first = slowStream(), second = newStream();
  hipEvent_t early = eventIn(first);
  produce<<<1, 64, 0, first>>>(data);
  hipEvent_t late = eventIn(first);
  napOnHost();
  ok(hipStreamWaitEvent(second, fixed ? late : early, 0));
  consume<<<1, 64, 0, second>>>(data, out);
}

void nullStream(bool fixed) {
  int *data = zeros(), copy[64];
  produce<<<1, 64, 0, slowStream(fixed ? hipStreamDefault : hipStreamNonBlocking)>>>(data);
  napOnHost();
  ok(hipMemcpy(copy, data, sizeof copy, hipMemcpyDeviceToHost));  // copy back
}

void memsetReturnsEarly(bool fixed) {
  int* data = unset();
  ok(hipMemset(data, 0, 256));  // memset
  napOnHost();
  if (fixed) ok(hipStreamSynchronize(nullptr));
  produce<<<1, 64, 0, slowStream()>>>(data);
}

void oneOfManyReaders(bool fixed) {
  int *data = zeros(), *out = zeros();
  hipStream_t streams[] = {newStream(), newStream(), slowStream(), newStream()};
  for (int i = 0; i < 4; ++i) consume<<<1, 64, 0, streams[i]>>>(data, out + 64 * i);
  napOnHost();
  for (int i = 0; i < 4; ++i) {
    if (fixed || i != 2) ok(hipStreamSynchronize(streams[i]));
  }
  produce<<<1, 64>>>(data);
}

void hostReadsEarly(bool fixed) {
  int* data = pinned();
  hipStream_t stream = slowStream();
  produce<<<1, 64, 0, stream>>>(data);
  napOnHost();
  while (fixed && hipStreamQuery(stream) == hipErrorNotReady) usleep(100);
  std::printf("%.0d", data[5] / 2);  // host read
}

void hostReusesBuffer(bool fixed) {
  int *staging = pinned(), *data = unset();
  hipStream_t stream = slowStream();
  ok(hipMemcpyAsync(data, staging, 256, hipMemcpyHostToDevice, stream));  // upload
  napOnHost();
  if (fixed) ok(hipEventSynchronize(eventIn(stream)));
  staging[3] = 1;  // host write
}

void callback(bool fixed) {
  static std::atomic<bool> is_done;
  int* data = pinned();
  hipStream_t stream = slowStream();
  const auto finish = [](hipStream_t, hipError_t, void*) { is_done = true; };
  if (!fixed) ok(hipStreamAddCallback(stream, finish, nullptr, 0));
  produce<<<1, 64, 0, stream>>>(data);
  if (fixed) ok(hipStreamAddCallback(stream, finish, nullptr, 0));
  while (!is_done) std::this_thread::yield();
  napOnHost();
  std::printf("%.0d", data[5] / 2);  // after callback
}

// A host function that tells nobody that it ran orders only its own stream.
void quietFunction(bool fixed) {
  int* data = pinned();
  hipStream_t stream = slowStream();
  produce<<<1, 64, 0, stream>>>(data);
  ok(hipStreamAddCallback(
      stream,
      [](hipStream_t, hipError_t, void* own) {
        static_cast<int*>(own)[64] += static_cast<int*>(own)[0];
      },
      data, 0));
  napOnHost();
  if (fixed) ok(hipStreamSynchronize(stream));
  std::printf("%.0d", data[5] / 2);  // after quiet
}

__global__ void answer(volatile int* flags, int* data, bool fixed) {
  while (flags[0] == 0) {
  }
  data[1] = data[0];  // answer
  if (fixed) __threadfence_system();
  flags[1] = 1;
}

void polling(bool fixed) {
  int *flags = pinned(), *data = pinned();
  answer<<<1, 1, 0, slowStream()>>>(flags, data, fixed);
  napOnHost();
  data[0] = 1;
  __atomic_store_n(flags, 1, __ATOMIC_RELEASE);
  napOnHost();  // The answer may then be there at the first look.
  while (flags[1] == 0) usleep(100);
  std::printf("%.0d", data[1] / 2);  // polled
}

void waitForValue(bool fixed) {
  int *data = zeros(), *out = zeros(), *flag = pinned();
  hipStream_t first = slowStream(), second = newStream();
  ok(hipStreamWaitValue32(second, flag, 1, hipStreamWaitValueEq));
  consume<<<1, 64, 0, second>>>(data, out);
  napOnHost();
  if (!fixed) ok(hipStreamWriteValue32(first, flag, 1, 0));
  produce<<<1, 64, 0, first>>>(data);
  if (fixed) ok(hipStreamWriteValue32(first, flag, 1, 0));
}

void graph(bool fixed) {
  int *data = zeros(), *out = zeros();
  hipStream_t origin = slowStream(), side = newStream();
  ok(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  if (!fixed) ok(hipStreamWaitEvent(side, eventIn(origin), 0));
  produce<<<1, 64, 0, origin>>>(data);
  if (fixed) ok(hipStreamWaitEvent(side, eventIn(origin), 0));
  consume<<<1, 64, 0, side>>>(data, out);
  consume<<<1, 64, 0, origin>>>(data, out + 64);
  ok(hipStreamWaitEvent(origin, eventIn(side), 0));
  hipGraph_t captured = nullptr;
  hipGraphExec_t executable = nullptr;
  ok(hipStreamEndCapture(origin, &captured));
  ok(hipGraphInstantiate(&executable, captured, nullptr, nullptr, 0));
  for (int i = 0; i < 3; ++i) ok(hipGraphLaunch(executable, origin));
}

void freeInUse(bool fixed) {
  hipStream_t owner = newStream(), user = slowStream();
  void* data = nullptr;
  ok(hipMallocAsync(&data, 256, owner));
  produce<<<1, 64, 0, user>>>(static_cast<int*>(data));
  napOnHost();
  if (fixed) ok(hipStreamWaitEvent(owner, eventIn(user), 0));
  ok(hipFreeAsync(data, owner));  // free
}

void useBeforeAllocation(bool fixed) {
  hipStream_t owner = slowStream(), user = newStream();
  void* data = nullptr;
  ok(hipMallocAsync(&data, 256, owner));  // allocate
  napOnHost();
  if (fixed) ok(hipStreamWaitEvent(user, eventIn(owner), 0));
  produce<<<1, 64, 0, user>>>(static_cast<int*>(data));
}

// One thread's wait may settle all work while another reads its own results.
void manyThreads(bool fixed) {
  const auto work = [](bool waits) {
    int* data = pinned(1 << 14);
    hipStream_t stream = newStream();
    for (int trip = 0; trip < 200; ++trip) {
      produce<<<1, 64, 0, stream>>>(data);
      if (waits) ok(hipDeviceSynchronize());
      for (int i = 0; i < 64; ++i) std::printf("%.0d", data[i] / 2);  // own results
    }
  };
  if (!fixed) return work(false);
  std::thread others[] = {std::thread(work, true), std::thread(work, true),
                          std::thread(work, true)};
  for (std::thread& other : others) other.join();
}

int main(int argc, char** argv) {
  return runTwin(argc, argv,
                 {{"two-streams", twoStreams},
                  {"early-event", earlyEvent},
                  {"null-stream", nullStream},
                  {"memset", memsetReturnsEarly},
                  {"many-readers", oneOfManyReaders},
                  {"host-reads", hostReadsEarly},
                  {"host-writes", hostReusesBuffer},
                  {"callback", callback},
                  {"quiet-function", quietFunction},
                  {"threads", manyThreads},
                  {"polling", polling},
                  {"wait-for-value", waitForValue},
                  {"graph", graph},
                  {"free-in-use", freeInUse},
                  {"early-use", useBeforeAllocation}});
}
