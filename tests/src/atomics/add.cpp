// Under contention from many blocks, atomicAdd loses nothing and returns each old value once.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

template <typename T>
__global__ void draw(T* counter, T step, T* tickets) {
  tickets[globalIndex()] = atomicAdd(counter, step);
}

template <typename T>
void checkAdd(T start, T step) {
  trying("steps of %s from %s", show(step).c_str(), show(start).c_str());
  const unsigned blocks = 400;
  const DeviceArray<T> counter(1, start), tickets(blocks * kBlockSize);
  draw<T><<<blocks, kBlockSize>>>(counter, step, tickets);
  const auto after = [=](size_t steps) -> T { return start + static_cast<T>(steps) * step; };
  CHECK_EQ(counter.read(), after(tickets.size()));
  CHECK_EQ(sorted(tickets.read()), sorted(tabulate(tickets.size(), after)));
}

int main() {
  checkAdd<int>(1000, -3);
  checkAdd<unsigned>(0xFFFFFF00, 7);
  checkAdd<unsigned long long>(0xFFFFFF00, 0x100000001);
  checkAdd<float>(-100, 0.25f);
  checkAdd<double>(0x1p40, 0.125);
  passed();
}
