// Fill, copy and host nodes work together, on the data that is there at each launch.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "graph.h"

constexpr size_t kHalf = 501;

void negateAll(void* values) {
  for (size_t i = 0; i < 2 * kHalf; ++i) static_cast<int*>(values)[i] *= -1;
}

int main() {
  const PinnedArray<int> in(kHalf), out(2 * kHalf);
  const DeviceArray<int> device(2 * kHalf);
  const Graph graph;

  Nodes halves(2);
  hipMemsetParams fill{};
  fill.dst = device + kHalf;
  fill.elementSize = sizeof(int);
  fill.width = kHalf;
  fill.height = 1;
  fill.value = 0x01020304;
  HIPCHECK(hipGraphAddMemsetNode(&halves[0], graph, nullptr, 0, &fill));
  HIPCHECK(hipGraphAddMemcpyNode1D(&halves[1], graph, nullptr, 0, device, in, in.bytes(),
                                   hipMemcpyHostToDevice));
  hipGraphNode_t download = nullptr;
  HIPCHECK(hipGraphAddMemcpyNode1D(&download, graph, halves.data(), halves.size(), out, device,
                                   out.bytes(), hipMemcpyDeviceToHost));
  hipGraphNode_t negation = nullptr;
  const hipHostNodeParams host{negateAll, out};
  HIPCHECK(hipGraphAddHostNode(&negation, graph, &download, 1, &host));

  const Executable executable(graph);
  for (int launch = 0; launch < 2; ++launch) {
    trying("launch %d", launch);
    const auto inputs = randomBetween(kHalf, -1000, 1000);
    std::copy(inputs.begin(), inputs.end(), in.get());
    kRelaunchesHostNodes ? executable.run() : Executable(graph).run();
    CHECK_EQ(out.read(),
             tabulate(2 * kHalf, [&](size_t i) { return i < kHalf ? -inputs[i] : -0x01020304; }));
  }
  passed();
}
