// saxpy gives every element its value, and leaves the next one alone.

/* HIT_START
 * BUILD: %t %s test_common.cpp
 * TEST_NAMED: %t saxpy_one -N 1
 * TEST_NAMED: %t saxpy_part_of_a_block -N 1000
 * TEST_NAMED: %t saxpy_many -N 1M LABELS slow
 * HIT_END
 */

#include "test_common.h"
#include "vecops.h"

int main(int argc, char** argv) {
  HipTest::parseStandardArguments(argc, argv, true);
  float *x = nullptr, *y = nullptr;
  HIPCHECK(hipHostMalloc(&x, (N + 1) * sizeof *x));
  HIPCHECK(hipHostMalloc(&y, (N + 1) * sizeof *y));
  for (size_t i = 0; i <= N; ++i) {
    x[i] = i + 1;
    y[i] = 5;
  }

  vecops::saxpy(2.0f, x, y, N);
  HIPCHECK(hipGetLastError());
  HIPCHECK(hipDeviceSynchronize());

  for (size_t i = 0; i <= N; ++i) {
    const float expected = i < N ? 2 * i + 7 : 5;
    if (y[i] != expected) failed("y[%zu] is %g, not %g", i, y[i], expected);
  }
  passed();
}
