// The atomics that wrap, exchange, and compare and swap.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr unsigned kLimit = 16;

__global__ void step(unsigned* counters, unsigned* ups, unsigned* downs) {
  ups[globalIndex()] = atomicInc(&counters[0], kLimit);
  downs[globalIndex()] = atomicDec(&counters[1], kLimit);
}

// atomicInc and atomicDec wrap at their limit, and a value beyond the limit wraps at once.
void checkWrapping() {
  const unsigned blocks = 11;
  const unsigned threads = 93;
  for (const unsigned start : {0U, kLimit, kLimit + 5}) {
    trying("starting from %u", start);
    const DeviceArray<unsigned> counters(2, start), ups(blocks * threads), downs(blocks * threads);
    step<<<blocks, threads>>>(counters, ups, downs);

    std::vector<unsigned> expectedUps, expectedDowns;
    unsigned up = start;
    unsigned down = start;
    for (size_t i = 0; i < ups.size(); ++i) {
      expectedUps.push_back(up);
      expectedDowns.push_back(down);
      up = up >= kLimit ? 0 : up + 1;
      down = down == 0 || down > kLimit ? kLimit : down - 1;
    }
    CHECK_EQ(counters.read(), std::vector{up, down});
    CHECK_EQ(sorted(ups.read()), sorted(expectedUps));
    CHECK_EQ(sorted(downs.read()), sorted(expectedDowns));
  }
}

using Word = unsigned long long;

__global__ void swapAndMultiply(int* slot, int* received, Word* product) {
  received[globalIndex()] = atomicExch(slot, static_cast<int>(globalIndex()) + 1);

  Word assumed = 0;
  for (Word seen = 1; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(product, assumed, assumed * (2 * globalIndex() + 3));
  }
}

// Exchanges pass every value on exactly once, and a compare-and-swap loop loses no update.
void checkExchanges() {
  const unsigned blocks = 30;
  const unsigned threads = 70;
  const DeviceArray<int> slot(1, 0), received(blocks * threads);
  const DeviceArray<Word> product(1, 1);
  swapAndMultiply<<<blocks, threads>>>(slot, received, product);

  auto everyValue = received.read();
  everyValue.push_back(slot.read()[0]);
  CHECK_EQ(sorted(everyValue), countUp(received.size() + 1));

  Word expected = 1;
  for (size_t i = 0; i < received.size(); ++i) expected *= 2 * i + 3;
  CHECK_EQ(product.read(), expected);
}

int main() {
  checkWrapping();
  checkExchanges();
  passed();
}
