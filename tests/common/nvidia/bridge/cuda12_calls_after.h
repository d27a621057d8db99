// Undoes cuda12_calls_before.h.
#pragma once

#pragma pop_macro("CUDA_VERSION")
#pragma pop_macro("cuCtxCreate")
#pragma pop_macro("cudaMemPrefetchAsync")
#pragma pop_macro("cudaStreamUpdateCaptureDependencies")
#pragma pop_macro("cudaMemcpyBatchAsync")
#pragma pop_macro("cudaMemcpy3DBatchAsync")
#undef cudaMemPrefetchAsync_v2
#undef cudaMemAdvise
#undef cudaMemAdvise_v2
#undef cudaGraphNodeGetDependentNodes_v2
#undef cudaGraphAddNode
#undef cudaGraphAddDependencies
#undef cudaGraphRemoveDependencies
#undef cudaGraphGetEdges
#undef cudaGraphNodeGetDependencies
#undef cudaGraphNodeGetDependentNodes
#undef cudaStreamGetCaptureInfo_v2
#undef cuStreamGetCaptureInfo_v2
#undef clockRate
#undef memoryClockRate
#undef computeMode
#undef kernelExecTimeoutEnabled
#undef deviceOverlap
#undef maxTexture1DLinear
#undef singleToDoublePrecisionPerfRatio
#undef cooperativeMultiDeviceLaunch
#undef cudaDevAttrCooperativeMultiDeviceLaunch
#undef cudaLaunchCooperativeKernelMultiDevice

#define hipLaunchCooperativeKernelMultiDevice \
  _Pragma("GCC error \"multi-device cooperative launch was removed in CUDA 13\"")
