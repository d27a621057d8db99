// What it costs to launch a kernel of one thread.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 -O2 LINK_OPTIONS -lbenchmark -lpthread
 * TEST: %t EXCLUSIVE
 * HIT_END
 */

#include "counter.h"

__global__ void count(unsigned* value) { ++*value; }

namespace {

void launch(const Counter& counter, hipStream_t stream) {
  hipLaunchKernelGGL(count, dim3(1), dim3(1), 0, stream, counter.address());
  HIPCHECK(hipGetLastError());
}

void timeRoundTrip(benchmark::State& state, hipStream_t stream) {
  const Counter counter;
  timing::timeEach(state, [&] {
    launch(counter, stream);
    HIPCHECK(hipStreamSynchronize(stream));
  });
  counter.expect(state.iterations());
}

void timeBackToBack(benchmark::State& state, hipStream_t stream) {
  const Counter counter;
  timing::timeQueued(state, stream, [&] { launch(counter, stream); });
  counter.expect(state.iterations());
}

}  // namespace

int main(int argc, char** argv) {
  timing::Benchmarks benchmarks(argc, argv);
  if (!benchmarks.arguments.empty()) failed("usage: launch [--benchmark_...]");
  hipStream_t ownStream = nullptr;
  HIPCHECK(hipStreamCreate(&ownStream));

  const Counter warmUp;  // The first launch loads the kernel.
  launch(warmUp, nullptr);
  warmUp.expect(1);

  for (hipStream_t stream : {hipStream_t{nullptr}, ownStream}) {
    const std::string where = stream ? ", own stream" : ", null stream";
    benchmarks.add({"launch and wait" + where},
                   [stream](benchmark::State& state) { timeRoundTrip(state, stream); });
    benchmarks.add({"back to back" + where},
                   [stream](benchmark::State& state) { timeBackToBack(state, stream); });
  }
  benchmarks.run();
  HIPCHECK(hipStreamDestroy(ownStream));
  passed();
}
