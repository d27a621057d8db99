// Barriers that count, AND and OR a predicate over the whole block, one straight after another.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void vote(const int* votes, int* counts, int* alls, int* anys) {
  const size_t i = globalIndex();
  counts[i] = __syncthreads_count(votes[i]);
  alls[i] = __syncthreads_and(votes[i]) != 0;
  anys[i] = __syncthreads_or(votes[i]) != 0;
}

int main() {
  for (const size_t threads : {1, 33, 64, 200}) {
    trying("blocks of %zu", threads);
    // Block b has its last b threads in favour, each with some value other than 0.
    const auto inFavour = [=](size_t i) { return i / threads; };
    const size_t count = (threads + 1) * threads;
    const DeviceArray<int> votes(tabulate(
        count, [=](size_t i) { return i % threads + inFavour(i) >= threads ? 1 << i % 7 : 0; }));
    const DeviceArray<int> counts(count), alls(count), anys(count);
    vote<<<threads + 1, threads>>>(votes, counts, alls, anys);
    CHECK_EQ(counts.read(), tabulate(count, inFavour));
    CHECK_EQ(alls.read(),
             tabulate(count, [=](size_t i) { return inFavour(i) == threads ? 1 : 0; }));
    CHECK_EQ(anys.read(), tabulate(count, [=](size_t i) { return inFavour(i) > 0 ? 1 : 0; }));
  }
  passed();
}
