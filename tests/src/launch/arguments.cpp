// Passing scalars to a kernel.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

enum class Colour : uint8_t { Red = 200 };

__global__ void report(int8_t a, double b, bool c, int16_t d, double* out, uint8_t e, float f,
                       uint16_t g, int64_t h, Colour i, uint32_t j) {
  const double values[] = {
      1.0 * a, b, 1.0 * c, 1.0 * d, 1.0 * e, f, 1.0 * g, 1.0 * h, 1.0 * static_cast<int>(i),
      1.0 * j};
  out[threadIdx.x] = values[threadIdx.x];
}

// Arguments of every size arrive intact, in an order that needs padding between most of them.
void checkScalars() {
  const DeviceArray<double> out(10);
  report<<<1, 10>>>(-128, 1e-300, true, -32768, out, 255, 0.375f, 65535, -(int64_t{1} << 52) - 1,
                    Colour::Red, 4000000000);
  CHECK_EQ(out.read(),
           std::vector<double>{-128, 1e-300, 1, -32768, 255, 0.375, 65535, -0x1p52 - 1, 200, 4e9});
}

// A launch copies its arguments at once, so the caller may change them before the kernel runs.
void checkCopiedAtOnce() {
  const DeviceArray<int> number(1, 0);
  const Stream stream;
  int* address = number;
  int digit = 0;
  void* arguments[] = {&address, &digit};

  delay(stream);
  for (digit = 1; digit <= 5; ++digit) {
    HIPCHECK(hipLaunchKernel(reinterpret_cast<const void*>(appendDigitKernel<int>), 1, 1, arguments,
                             0, stream));
  }
  address = nullptr;
  CHECK_EQ(number.read(), 12345);
}

int main() {
  checkScalars();
  checkCopiedAtOnce();
  passed();
}
