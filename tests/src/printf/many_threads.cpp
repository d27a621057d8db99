// Lines from many threads, some in a branch, each arrive once and whole.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "output.h"

__global__ void greet() {
  const unsigned block = blockIdx.x;
  const unsigned thread = threadIdx.x;
  if (thread % 5 == 0) printf("%s of %u\n", "leader", block);
  printf("block %u thread %u\n", block, thread);
}

int main() {
  const int blocks = 12;
  const int threads = 70;
  std::vector<std::string> expected;
  for (int i = 0; i < blocks * threads; ++i) {
    const std::string block = std::to_string(i / threads);
    if (i % threads % 5 == 0) expected.push_back("leader of " + block);
    expected.push_back("block " + block + " thread " + std::to_string(i % threads));
  }
  CHECK_EQ(sorted(linesPrintedBy([=] { greet<<<blocks, threads>>>(); })), sorted(expected));
  passed();
}
