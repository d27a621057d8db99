// sum adds up whole blocks and parts of one.

/* HIT_START
 * BUILD: %t %s test_common.cpp
 * TEST_NAMED: %t sum_of_a_block -N 256
 * TEST_NAMED: %t sum_with_a_rest -N 1000
 * HIT_END
 */

#include <numeric>
#include <vector>

#include "test_common.h"
#include "vecops.h"

int main(int argc, char** argv) {
  HipTest::parseStandardArguments(argc, argv, true);
  std::vector<int> values(N);
  std::iota(values.begin(), values.end(), 1);
  int *onDevice = nullptr, *total = nullptr;
  HIPCHECK(hipMalloc(&onDevice, N * sizeof(int)));
  HIPCHECK(hipMemcpy(onDevice, values.data(), N * sizeof(int), hipMemcpyHostToDevice));
  HIPCHECK(hipMalloc(&total, sizeof(int)));
  HIPCHECK(hipMemset(total, 0, sizeof(int)));

  vecops::sum(onDevice, N, total);
  HIPCHECK(hipGetLastError());

  int found = 0;
  HIPCHECK(hipMemcpy(&found, total, sizeof found, hipMemcpyDeviceToHost));
  const int expected = std::accumulate(values.begin(), values.end(), 0);
  if (found != expected) failed("the sum is %d, not %d", found, expected);
  passed();
}
