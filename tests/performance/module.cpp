// What it costs to use a module once: load it, find its kernel, run that, and unload it.
// A runtime may put off loading until the first launch, so timing the load alone would mislead.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 -O2 LINK_OPTIONS -lbenchmark -lpthread DEPENDS count.code
 * TEST_NAMED: %t %t %T/count.code EXCLUSIVE
 * HIT_END
 */

#include "counter.h"

#include <fstream>
#include <iterator>

namespace {

void launchAndWait(hipModule_t module, const Counter& counter) {
  hipFunction_t kernel = nullptr;
  HIPCHECK(hipModuleGetFunction(&kernel, module, "count"));
  unsigned* address = counter.address();
  size_t size = sizeof address;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &address, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   HIP_LAUNCH_PARAM_END};
  HIPCHECK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  HIPCHECK(hipDeviceSynchronize());
}

template <typename Load>
void timeOneUse(benchmark::State& state, Load load) {
  const Counter counter;
  const auto useOnce = [&] {
    hipModule_t module = nullptr;
    HIPCHECK(load(&module));
    launchAndWait(module, counter);
    HIPCHECK(hipModuleUnload(module));
  };
  useOnce();  // The first use warms the runtime's own caches.
  timing::timeEach(state, useOnce);
  counter.expect(1 + state.iterations());
}

void timeLoadedModule(benchmark::State& state, const std::string& path) {
  const Counter counter;
  hipModule_t module = nullptr;
  HIPCHECK(hipModuleLoad(&module, path.c_str()));
  launchAndWait(module, counter);
  timing::timeEach(state, [&] { launchAndWait(module, counter); });
  counter.expect(1 + state.iterations());
  HIPCHECK(hipModuleUnload(module));
}

}  // namespace

int main(int argc, char** argv) {
  timing::Benchmarks benchmarks(argc, argv);
  if (benchmarks.arguments.size() != 1) failed("usage: module CODE_OBJECT [--benchmark_...]");
  const std::string path = benchmarks.arguments[0];
  std::ifstream file(path, std::ios::binary);
  if (!file) failed("cannot read %s", path.c_str());
  const std::string image(std::istreambuf_iterator<char>(file), {});

  benchmarks.add({"load from a file, run, unload"}, [&](benchmark::State& state) {
    timeOneUse(state, [&](hipModule_t* module) { return hipModuleLoad(module, path.c_str()); });
  });
  benchmarks.add({"load from memory, run, unload"}, [&](benchmark::State& state) {
    timeOneUse(state,
               [&](hipModule_t* module) { return hipModuleLoadData(module, image.c_str()); });
  });
  benchmarks.add({"run only"}, [&](benchmark::State& state) { timeLoadedModule(state, path); });
  benchmarks.run();
  passed();
}
