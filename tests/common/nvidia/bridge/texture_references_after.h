// Undoes texture_references_before.h, and turns each use of one into an error that names it.
#pragma once

#undef cudaBindTexture
#undef cudaBindTexture2D
#undef cudaBindTextureToArray
#undef cudaGetTextureAlignmentOffset
#undef cudaUnbindTexture

#define HIT_NO_TEXTURE_REFERENCES \
  _Pragma("GCC error \"texture references were removed in CUDA 12: use texture objects\"")

#define hipBindTexture HIT_NO_TEXTURE_REFERENCES
#define hipBindTexture2D HIT_NO_TEXTURE_REFERENCES
#define hipBindTextureToArray HIT_NO_TEXTURE_REFERENCES
#define hipGetTextureAlignmentOffset HIT_NO_TEXTURE_REFERENCES
#define hipUnbindTexture HIT_NO_TEXTURE_REFERENCES
