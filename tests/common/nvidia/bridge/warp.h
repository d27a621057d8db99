// HIP's votes and shuffles. NVIDIA GPUs since Volta have only the forms that name their lanes.
#pragma once

#ifdef __CUDACC__
// A vote is taken among the lanes that reach it together. Functions, unlike macros, read the mask
// after the predicate, whose evaluation may itself diverge.
__device__ __forceinline__ int hitAny(int vote) { return __any_sync(__activemask(), vote); }
__device__ __forceinline__ int hitAll(int vote) { return __all_sync(__activemask(), vote); }
__device__ __forceinline__ unsigned hitBallot(int vote) {
  return __ballot_sync(__activemask(), vote);
}

#define __any hitAny  // libcu++ has a class of this name, which must be renamed whole.
#define __all(...) hitAll(__VA_ARGS__)
#define __ballot(...) hitBallot(__VA_ARGS__)

#ifndef __shfl  // Dropped in HIP 6.3. Before that, it had the whole warp take part.
#define __shfl(...) __shfl_sync(~0U, __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(~0U, __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(~0U, __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(~0U, __VA_ARGS__)
#endif
#endif
