// What differs between the headers of HIP's versions and platforms. No test asks for a version.
#pragma once

#include "test_common.h"

// Goes around a kernel's use of a texture or surface, which doesn't compile for a GPU that has no
// image units, such as the MI300. The test must call requireImages() before it launches the kernel.
#if __HIP_NO_IMAGE_SUPPORT
#define WITH_IMAGES(...) __builtin_trap()
#else
#define WITH_IMAGES(...) __VA_ARGS__
#endif

namespace suite {

inline hipMemoryType memoryTypeOf(const hipPointerAttribute_t& attributes) {
#if HIP_VERSION_MAJOR >= 6
  return attributes.type;
#else
  return attributes.memoryType;
#endif
}

#ifdef __HIP_PLATFORM_NVIDIA__
constexpr hipJitOption kJitMaxRegisters = CU_JIT_MAX_REGISTERS;
#else
constexpr hipJitOption kJitMaxRegisters = hipJitOptionMaxRegisters;
#endif

}  // namespace suite
