// Makes the header of this name in HIP 5 compile, and behave, under CUDA 12 and 13.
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

#if CUDA_VERSION >= 12000
#include "../../bridge/cuda12_before.h"
#endif
#if CUDA_VERSION >= 13000
#include "../../bridge/cuda13_before.h"
#endif

#include_next <hip/nvidia_detail/nvidia_hip_runtime_api.h>

#if CUDA_VERSION >= 12000
#include "../../bridge/cuda12_after.h"
#endif
#if CUDA_VERSION >= 13000
#include "../../bridge/cuda13_after.h"
#endif
#include "../../bridge/votes.h"
