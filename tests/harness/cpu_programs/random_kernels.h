// What the programs of random_kernels.py have in common.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>

__device__ inline unsigned fold(uint4 words) {
  return words.x + 3 * words.y + 5 * words.z + 7 * words.w;
}

inline void printHashes(const char* name, void (*kernel)(const unsigned*, unsigned*, unsigned)) {
  constexpr unsigned kInputs = 4 * 4096, kOutputs = 8000;
  unsigned* in = nullptr;
  if (hipMallocManaged(&in, (kInputs + kOutputs) * sizeof(unsigned)) != hipSuccess) std::abort();
  unsigned* out = in + kInputs;
  // Whole waves, a partial one, rows that straddle waves, and rows narrower than a vector.
  const dim3 blocks[] = {{128}, {64, 2}, {70}, {24, 5}, {8, 4, 3}, {1, 40}};
  unsigned n = 0;
  for (const dim3& block : blocks) {
    for (unsigned i = 0; i < kInputs; ++i) in[i] = (i + n) * 2654435761U >> i % 13;
    for (unsigned i = 0; i < kOutputs; ++i) out[i] = 0;
    kernel<<<3, block>>>(in, out, ++n);
    if (hipGetLastError() != hipSuccess || hipDeviceSynchronize() != hipSuccess) std::abort();
    unsigned hash = 0;
    for (unsigned i = 0; i < kOutputs; ++i) hash = hash * 31 + out[i];
    std::printf("%s %ux%ux%u %08x\n", name, block.x, block.y, block.z, hash);
  }
  if (hipFree(in) != hipSuccess) std::abort();
}
