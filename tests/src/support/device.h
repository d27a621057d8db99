// Asking about the current device, and running simple things on it.
#pragma once

#include <vector>

#include "checks.h"
#include "handles.h"
#include "versions.h"

namespace suite {

inline int currentDevice() {
  int device = -1;
  HIPCHECK(hipGetDevice(&device));
  return device;
}

inline int attribute(hipDeviceAttribute_t which) {
  int value = -1;
  HIPCHECK(hipDeviceGetAttribute(&value, which, currentDevice()));
  return value;
}

inline hipDeviceProp_t deviceProperties() {
  hipDeviceProp_t properties{};
  HIPCHECK(hipGetDeviceProperties(&properties, currentDevice()));
  return properties;
}

// Arrays, textures and surfaces need image units, which every NVIDIA GPU has.
inline void requireImages() {
#ifndef __HIP_PLATFORM_NVIDIA__
  if (!attribute(hipDeviceAttributeImageSupport)) skip("the device has no image support");
#endif
}

// `available` is a __device__ variable set to one of the HAS_ macros, so that it holds what was true
// when this GPU's code was compiled.
inline void requireInKernels(const bool& available, const char* what) {
  bool onDevice = true;
  HIPCHECK(hipMemcpyFromSymbol(&onDevice, HIP_SYMBOL(available), sizeof onDevice));
  if (!onDevice) skip(("this HIP has no " + std::string(what) + " for this device").c_str());
}

// On AMD, a kernel that prints, allocates or calls through a pointer is given a line to the host.
// That takes PCIe atomics, without which its launch is refused with this error.
inline void checkHostCallingLaunch(hipError_t status) {
  if (!kOnNvidia && status == hipErrorIllegalState) skip("the device has no PCIe atomics");
  HIPCHECK(status);
}

// Where kernels can reach any address (XNACK), older AMD runtimes take all memory for their own.
inline bool refusesForeignMemory() {
  return kKnowsItsMemoryUnderXnack || !attribute(hipDeviceAttributePageableMemoryAccess);
}

// On NVIDIA, modules and other driver-style calls need a context, which a runtime call makes.
inline void makeContext() { HIPCHECK(hipFree(nullptr)); }

// hipDeviceptr_t is a pointer on AMD and an integer on NVIDIA.
inline hipDeviceptr_t asDeviceptr(void* memory) { return reinterpret_cast<hipDeviceptr_t>(memory); }

constexpr unsigned kBlockSize = 128;

inline unsigned blocksFor(size_t threads) { return (threads + kBlockSize - 1) / kBlockSize; }

__device__ inline size_t globalIndex() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <typename In, typename Out, typename Function>
__global__ void mapKernel(const In* inputs, Out* outputs, size_t count, Function function) {
  const size_t i = globalIndex();
  if (i < count) outputs[i] = function(inputs[i]);
}

// `function` is an object with a __device__ operator(), which gets one thread for each input.
template <typename Out, typename In, typename Function>
std::vector<Out> mapOnDevice(const std::vector<In>& inputs, Function function) {
  const DeviceArray<In> in(inputs);
  const DeviceArray<Out> out(inputs.size());
  mapKernel<<<blocksFor(in.size()), kBlockSize>>>(in.get(), out.get(), in.size(), function);
  HIPCHECK(hipGetLastError());
  return out.read();
}

template <typename T>
__global__ void addKernel(T* values, size_t count, T amount) {
  const size_t i = globalIndex();
  if (i < count) values[i] += amount;
}

template <typename T>
void addOnDevice(T* values, size_t count, T amount, hipStream_t stream = nullptr) {
  addKernel<<<blocksFor(count), kBlockSize, 0, stream>>>(values, count, amount);
}

// The reference for addOnDevice().
template <typename T>
std::vector<T> plus(std::vector<T> values, T amount) {
  for (T& value : values) value += amount;
  return values;
}

}  // namespace suite
