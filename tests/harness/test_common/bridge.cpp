// Compiles only if the NVIDIA bridge does its job. It is C, C++ and HIP.
#include <assert.h>

#include "test_common.h"

#ifdef __CUDACC__
__global__ void vote(int* votes) { *votes = __any(*votes) + __all(*votes) + __ballot(*votes); }
__global__ void shuffle(int* value) {
  *value =
      __shfl(*value, 0) + __shfl_up(*value, 1) + __shfl_down(*value, 1) + __shfl_xor(*value, 1);
}
#endif

// Each type can be named with its tag and without.
void takeTypes(enum hipMemcpyKind* tagged, struct hipResourceDesc* resource, hipArray* array) {
  hipMemcpyKind* kind = tagged;
  hipResourceDesc* same = resource;
  same->res.array.array = array;
  *kind = hipMemcpyDefault;
}

hipJitOption option = hipJitOptionMaxRegisters;

// HIP's calls keep their old signatures and fields, and CUDA's own have their current ones.
void callBoth(void* memory, hipStream_t stream) {
  hipDeviceProp_t properties;
  HIPCHECK(hipGetDeviceProperties(&properties, 0));
  static_assert(offsetof(hipDeviceProp_t, clockRate) != offsetof(hipDeviceProp_t, regsPerBlock),
                "the fields have their own names");
  HIPCHECK(hipMemPrefetchAsync(memory, 1, hipCpuDeviceId, stream));
#ifndef __HIP_PLATFORM_AMD__  // The linter reads this file with AMD's headers.
  static_assert(CUDA_VERSION == CUDART_VERSION, "CUDA has its own version");
#endif
#if CUDA_VERSION >= 13000
  CUcontext context;
  const struct cudaMemLocation host = {cudaMemLocationTypeHost, 0};
  cuCtxCreate(&context, NULL, 0, 0);
  cudaMemPrefetchAsync(memory, 1, host, 0, stream);
#endif
}
