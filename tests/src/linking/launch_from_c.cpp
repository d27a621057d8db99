// Code built by the plain C compiler launches a kernel, given only its address.

/* HIT_START
 * BUILD_CMD: c_launcher.o %cc -c %S/c_launcher.c -o %T/c_launcher.o
 * BUILD_CMD: %t.o %hc -std=c++17 -c %S/%s -o %T/%t.o
 * BUILD_CMD: %t %hc %T/%t.o %T/c_launcher.o -o %T/%t DEPENDS %t.o c_launcher.o
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

extern "C" void runFromC(const void* kernel, int* values, unsigned count);

__global__ void square(int* values, unsigned count) {
  const size_t i = globalIndex();
  if (i < count) values[i] *= values[i];
}

int main() {
  auto values = randomBetween(1001, -1000, 1000);
  const auto squares = mapOnHost(values, [](int x) { return x * x; });
  runFromC(reinterpret_cast<const void*>(square), values.data(), values.size());
  CHECK_EQ(values, squares);
  passed();
}
