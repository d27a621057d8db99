// Kernels see what the host last wrote to constant memory, not its initial value.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

struct Line {
  int16_t slope;
  double intercept;
};

__constant__ Line lines[2] = {{1, 0.5}, {-2, 0.25}};

struct Evaluate {
  __device__ double operator()(int x) const {
    return lines[x % 2].slope * x + lines[x % 2].intercept;
  }
};

void checkLines(const std::vector<Line>& expected) {
  const auto inputs = countUp(257);
  CHECK_EQ(mapOnDevice<double>(inputs, Evaluate{}), mapOnHost(inputs, [&](int x) {
             return expected[x % 2].slope * x + expected[x % 2].intercept;
           }));
}

int main() {
  checkLines({{1, 0.5}, {-2, 0.25}});
  const std::vector<Line> updates[] = {{{3, -1}, {4, 8}}, {{0, 0}, {-7, 0.125}}};
  for (const std::vector<Line>& next : updates) {
    HIPCHECK(hipMemcpyToSymbol(HIP_SYMBOL(lines), next.data(), sizeof lines));
    checkLines(next);
  }
  passed();
}
