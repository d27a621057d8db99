// Structs arrive by value whatever their size and alignment, and each thread has its own copy.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

struct Empty {};

struct Odd {
  uint8_t bytes[3];
};

struct alignas(16) Aligned {
  int16_t small;
  double large;
};

struct Table {
  int entries[900];
};

__global__ void combine(Odd odd, Empty, Aligned aligned, uint8_t last, Table table, double* out) {
  table.entries[0] += static_cast<int>(threadIdx.x);
  out[threadIdx.x] = odd.bytes[threadIdx.x % 3] + aligned.small + aligned.large + last +
                     table.entries[0] + table.entries[899 - threadIdx.x];
}

int main() {
  const Odd odd{{1, 20, 200}};
  Table table{};
  for (int& entry : table.entries) entry = static_cast<int>(nextRandom() % 100000);

  const DeviceArray<double> out(70);
  combine<<<1, 70>>>(odd, {}, {-3000, 0.25}, 77, table, out);
  CHECK_EQ(out.read(), tabulate(70, [&](size_t i) {
             return odd.bytes[i % 3] - 3000 + 0.25 + 77 + table.entries[0] + i +
                    table.entries[899 - i];
           }));
  passed();
}
