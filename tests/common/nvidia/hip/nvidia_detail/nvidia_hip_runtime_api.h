// Makes HIP's header of this name compile, and behave, under CUDA 12 and 13.
//
// It comes first on the include path. CUDA's old names and signatures exist only while HIP's own
// header is being read, so a test's direct CUDA calls mean what CUDA says they mean.
#pragma once
#pragma GCC system_header

#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>

#ifdef __cplusplus
#include <array>  // Tests get it through HIP's headers on AMD, and once did on NVIDIA.
#endif

// The harness defines HIT_HIP_KNOWS_THIS_CUDA if HIP's header compiles that way.
#if CUDA_VERSION >= 13000 && !defined(HIT_HIP_KNOWS_THIS_CUDA)
#define HIT_POSE_AS_CUDA_12
#endif

#if CUDA_VERSION >= 12000
#include "../../bridge/texture_references_before.h"
#endif
#if CUDA_VERSION >= 13000
#include "../../bridge/device_queries_before.h"
#endif
#ifdef HIT_POSE_AS_CUDA_12
#include "../../bridge/cuda12_calls_before.h"
#endif

#include_next <hip/nvidia_detail/nvidia_hip_runtime_api.h>

#ifdef HIT_POSE_AS_CUDA_12
#include "../../bridge/cuda12_calls_after.h"
#endif
#if CUDA_VERSION >= 13000
#include "../../bridge/device_queries_after.h"
#endif
#if CUDA_VERSION >= 12000
#include "../../bridge/texture_references_after.h"
#endif
#include "../../bridge/names.h"
#include "../../bridge/warp.h"
