// CUDA 12 removed texture references. These stand-ins let HIP 5.2's wrappers for them be parsed;
// texture_references_after.h makes sure that no test can call one.
#pragma once

struct textureReference;

#ifdef __cplusplus
template <class T, int dimensions = 1, cudaTextureReadMode mode = cudaReadModeElementType>
struct texture {
  static_assert(sizeof(T) == 0, "texture references were removed in CUDA 12: use texture objects");
};
#endif

#define cudaBindTexture(...) cudaErrorNotSupported
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaBindTextureToArray(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported
#define cudaUnbindTexture(...) cudaErrorNotSupported
