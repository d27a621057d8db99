// The code object that the tests in this folder load.

/* HIT_START
 * BUILD_CMD: weights.code %hc --genco %S/%s -o %T/weights.code
 * HIT_END
 */

#include <hip/hip_runtime.h>

__device__ float scale = 1.5f;
__device__ int slope = 2;
__device__ short offset = -300;
__device__ char nudge = 7;

extern "C" __global__ void weigh(int* values, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = slope * values[i] + offset + nudge + static_cast<int>(4 * scale);
}

// Its arguments need padding between them, and its result passes through dynamic shared memory.
extern "C" __global__ void combine(char small, double* out, short medium, double large) {
  extern __shared__ double terms[];
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  terms[thread] = small * threadIdx.x + medium * threadIdx.y + large * threadIdx.z;
  __syncthreads();
  out[block * threads + thread] = terms[threads - 1 - thread] + blockIdx.y;
}
