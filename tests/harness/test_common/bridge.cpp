#include "test_common.h"

#if defined(USE_TEXTURE_REFERENCE)
texture<float, 2> image;
#elif defined(USE_BIND_TEXTURE)
hipError_t bind() { return hipBindTexture(nullptr, nullptr, nullptr, nullptr, 0); }
#endif

__global__ void vote(int* votes) { *votes = __any(*votes) + __all(*votes) + __ballot(*votes); }

// HIP's calls keep their old signatures and fields, and CUDA's own have their current ones.
void callBoth(void* memory) {
  hipDeviceProp_t properties;
  HIPCHECK(hipGetDeviceProperties(&properties, 0));
  static_assert(offsetof(hipDeviceProp_t, clockRate) != offsetof(hipDeviceProp_t, regsPerBlock));
  HIPCHECK(hipMemPrefetchAsync(memory, 1, hipCpuDeviceId, nullptr));
#if CUDA_VERSION >= 13000
  CUcontext context;
  cuCtxCreate(&context, nullptr, 0, 0);
  cudaMemPrefetchAsync(memory, 1, cudaMemLocation{}, 0, nullptr);
#endif
  passed();
}
