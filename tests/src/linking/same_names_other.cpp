// The second half of same_names.cpp.
#include "suite.h"

static __device__ int secret = 222;

static __global__ void reveal(int* out) { *out = -secret; }

void revealOther(int* out) { reveal<<<1, 1>>>(out); }
