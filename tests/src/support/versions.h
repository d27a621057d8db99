// What differs between the headers of HIP's versions and platforms. No test asks for a version.
#pragma once

// From 6.2 to 6.4, AMD's headers hide the _sync warp functions unless this comes before them.
#define HIP_ENABLE_WARP_SYNC_BUILTINS

#include "test_common.h"

#define HIP_IS_AT_LEAST(major, minor) \
  (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= (major)*100 + (minor))

// What kernels can use. It may depend on the GPU, so the host must ask with requireInKernels().
#ifdef __HIP_PLATFORM_NVIDIA__
#ifdef __CUDA_ARCH__
#define SM_IS_AT_LEAST(sm) (__CUDA_ARCH__ >= (sm)*10)
#else
#define SM_IS_AT_LEAST(sm) 1
#endif
#define HAS_WARP_SYNC SM_IS_AT_LEAST(70)
#define HAS_SYNCWARP SM_IS_AT_LEAST(70)
#define HAS_WARP_REDUCE SM_IS_AT_LEAST(80)
#define HAS_BF16 (HIP_IS_AT_LEAST(5, 7) && SM_IS_AT_LEAST(80))
#define HAS_FP8_FNUZ 0
#define HAS_FP8_OCP 1
#else
#define HAS_WARP_SYNC HIP_IS_AT_LEAST(6, 2)
#define HAS_SYNCWARP HIP_IS_AT_LEAST(7, 0)
#define HAS_WARP_REDUCE HIP_IS_AT_LEAST(7, 0)
#define HAS_BF16 HIP_IS_AT_LEAST(5, 7)
#if HIP_IS_AT_LEAST(6, 3)
// A GPU that converts fp8 in hardware has only its own kind. hip_fp8.h defines these two.
#define HAS_FP8_FNUZ HIP_FP8_TYPE_FNUZ
#define HAS_FP8_OCP HIP_FP8_TYPE_OCP
#else
#define HAS_FP8_FNUZ HIP_IS_AT_LEAST(6, 2)
#define HAS_FP8_OCP 0
#endif
#endif

// Goes around a kernel's use of a texture or surface, which doesn't compile for a GPU that has no
// image units, such as the MI300. The test must call requireImages() before it launches the kernel.
#if __HIP_NO_IMAGE_SUPPORT
#define WITH_IMAGES(...) __builtin_trap()
#else
#define WITH_IMAGES(...) __VA_ARGS__
#endif

namespace suite {

#ifdef __HIP_PLATFORM_NVIDIA__
constexpr bool kOnNvidia = true;
#else
constexpr bool kOnNvidia = false;
#endif

// What CUDA does, and AMD's HIP (with the CPU device) is known to do from some version on.
constexpr bool kRefusesExcessSharedMemory = kOnNvidia || HIP_IS_AT_LEAST(5, 5);
constexpr bool kRelaunchesHostNodes = kOnNvidia || HIP_IS_AT_LEAST(5, 5);
constexpr bool kRefusesWaitInCapture = kOnNvidia || HIP_IS_AT_LEAST(5, 5);
constexpr bool kTakesSurfaceFlag = kOnNvidia || HIP_IS_AT_LEAST(5, 7);
constexpr bool kKnowsItsMemoryUnderXnack = kOnNvidia || HIP_IS_AT_LEAST(5, 7);
constexpr bool kRefusalInvalidatesCapture = kOnNvidia || HIP_IS_AT_LEAST(6, 2);
constexpr bool kHasPitchWithoutImages = kOnNvidia || HIP_IS_AT_LEAST(6, 2);
constexpr bool kWidensFp8Infinity = kOnNvidia || HIP_IS_AT_LEAST(7, 2);

// On NVIDIA, HIP 6 leaves unset the fields of hipDeviceProp_t that cudaDeviceProp doesn't have.
constexpr bool kSetsHipOnlyProperties = !kOnNvidia || !HIP_IS_AT_LEAST(6, 0);

inline hipMemoryType memoryTypeOf(const hipPointerAttribute_t& attributes) {
#if HIP_IS_AT_LEAST(6, 0)
  return attributes.type;
#else
  return attributes.memoryType;
#endif
}

}  // namespace suite
