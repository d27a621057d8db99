// The standard kernels of Catch2 tests: test_common's, and two more.
#pragma once

#include "hit/kernels.h"

#if defined(__HIPCC__) || defined(__CUDACC__)

namespace HipTest {

template <typename T>
__global__ void vectorSUB(const T* a, const T* b, T* difference, size_t count) {
  hit::forOwnIndices(count, [=](size_t i) { difference[i] = a[i] - b[i]; });
}

template <typename T>
__global__ void vector_square(const T* in, T* out, size_t count) {
  hit::forOwnIndices(count, [=](size_t i) { out[i] = in[i] * in[i]; });
}

}  // namespace HipTest

#endif
