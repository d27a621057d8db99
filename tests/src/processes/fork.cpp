// Forked children and their parent use the device at once, each with device variables of its own.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "child.h"

__device__ int total = 1000;

__global__ void contribute(int amount) { atomicAdd(&total, amount); }

void work(int amount) {
  for (int round = 1; round <= 10; ++round) {
    contribute<<<9, 33>>>(amount);
    int seen = 0;
    HIPCHECK(hipMemcpyFromSymbol(&seen, HIP_SYMBOL(total), sizeof seen));
    CHECK_EQ(seen, 1000 + round * 9 * 33 * amount);
  }
}

int main() {
  const pid_t first = startChild([] { work(1); });
  const pid_t second = startChild([] { work(20); });
  work(300);
  awaitSuccess(first);
  awaitSuccess(second);
  passed();
}
