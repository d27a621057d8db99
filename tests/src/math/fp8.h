// The checks that every 8-bit floating-point type must pass.
#pragma once

#include "formats.h"

// On NVIDIA, HIP's header is empty, and CUDA's own types are the way to fp8.
#ifdef __HIP_PLATFORM_NVIDIA__
#include <cuda_fp8.h>
using __hip_fp8_e4m3 = __nv_fp8_e4m3;
using __hip_fp8_e5m2 = __nv_fp8_e5m2;
#elif __has_include(<hip/hip_fp8.h>)
#include <hip/hip_fp8.h>
#endif

// Stands in for a type that kernels lack, in a test that is then skipped.
struct NoFp8 {
  __device__ explicit NoFp8(float) {}
  __device__ explicit operator float() const { return NAN; }
  uint8_t __x = 0;
};

// The host's code may have a type that the device's lacks, but both must give a kernel one name. So
// the checks take a struct that is derived from this.
template <typename T>
struct Holds {
  using Fp8 = T;
};

template <typename Type>
struct Widen {
  static constexpr const char* kText = "conversion to float";
  __device__ float operator()(int bits) const {
    typename Type::Fp8 number(0.0f);
    number.__x = bits;
    return static_cast<float>(number);
  }
};

template <typename Type>
struct Narrow {
  static constexpr const char* kText = "conversion to fp8";
  __device__ int operator()(float x) const { return typename Type::Fp8(x).__x; }
};

template <typename Type>
void checkFp8(const Format& format) {
  trying("%d bits of fraction", format.fractionBits);
  checkWidening<Widen<Type>>(format, kWidensFp8Infinity);
  checkRounding<Narrow<Type>>(format);
  const float beyond = 1.5f * format.valueOf(format.largest);
  CHECK_EQ(mapOnDevice<int>(std::vector{beyond, -1e30f}, Narrow<Type>{}),
           std::vector{format.largest, format.signBit() | format.largest});
}
