// Static and dynamic shared arrays are aligned, don't overlap, and belong to one block each.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr unsigned kThreads = 67;

__device__ uint16_t* helpersArray() {
  __shared__ uint16_t shorts[kThreads];
  return shorts;
}

__global__ void exchange(double* out, unsigned* misalignment) {
  __shared__ uint8_t bytes[kThreads];
  __shared__ double doubles[kThreads];
  extern __shared__ double dynamic[];
  const unsigned me = threadIdx.x;
  bytes[me] = me;
  helpersArray()[me] = 100 * me;
  doubles[me] = 1e4 * blockIdx.x;
  dynamic[me] = 1e7 * me;
  __syncthreads();
  const unsigned next = (me + 1) % kThreads;
  out[globalIndex()] = bytes[next] + helpersArray()[next] + doubles[next] + dynamic[next];

  // Volatile, or the compiler would answer from the declared alignment.
  const volatile uintptr_t addresses =
      reinterpret_cast<uintptr_t>(doubles) | reinterpret_cast<uintptr_t>(dynamic);
  misalignment[globalIndex()] = addresses % alignof(double);
}

int main() {
  const unsigned blocks = 500;
  const DeviceArray<double> out(blocks * kThreads);
  const DeviceArray<unsigned> misalignment(out.size());
  exchange<<<blocks, kThreads, kThreads * sizeof(double)>>>(out, misalignment);
  CHECK_EQ(misalignment.read(), 0);
  CHECK_EQ(out.read(), tabulate(out.size(), [](size_t i) {
             return (i + 1) % kThreads * 10'000'101 + i / kThreads * 10'000;
           }));
  passed();
}
