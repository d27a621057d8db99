// HIP's votes are taken among the lanes that reach them together. NVIDIA GPUs since Volta have only
// the forms that name those lanes. Functions, unlike macros, read the mask after the predicate,
// whose evaluation may itself diverge.
#pragma once

#ifdef __CUDACC__
__device__ __forceinline__ int hitAny(int vote) { return __any_sync(__activemask(), vote); }
__device__ __forceinline__ int hitAll(int vote) { return __all_sync(__activemask(), vote); }
__device__ __forceinline__ unsigned hitBallot(int vote) {
  return __ballot_sync(__activemask(), vote);
}

#define __any hitAny  // libcu++ has a class of this name, which must be renamed whole.
#define __all(...) hitAll(__VA_ARGS__)
#define __ballot(...) hitBallot(__VA_ARGS__)
#endif
