// Kernels for arrays on the device. Each function only launches: hipGetLastError() says how that
// went, and the results are there once the device is synchronised.
#pragma once

#include <cstddef>

namespace vecops {

// y += factor * x
void saxpy(float factor, const float* x, float* y, std::size_t count);

// *total += the sum of the values
void sum(const int* values, std::size_t count, int* total);

}  // namespace vecops
