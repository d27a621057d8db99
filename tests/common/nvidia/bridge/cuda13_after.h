// Undoes cuda13_before.h, and completes the device queries.
#pragma once

#pragma pop_macro("cuCtxCreate")
#pragma pop_macro("cudaMemPrefetchAsync")
#pragma pop_macro("cudaStreamUpdateCaptureDependencies")
#undef cudaMemAdvise
#undef cudaGraphAddDependencies
#undef cudaGraphRemoveDependencies
#undef cudaGraphGetEdges
#undef cudaGraphNodeGetDependencies
#undef cudaGraphNodeGetDependentNodes
#undef cudaStreamGetCaptureInfo_v2
#undef clockRate
#undef memoryClockRate
#undef computeMode
#undef kernelExecTimeoutEnabled
#undef cooperativeMultiDeviceLaunch
#undef cudaDevAttrCooperativeMultiDeviceLaunch
#undef hipGetDeviceProperties
#undef hipDeviceGetAttribute
#undef cudaLaunchCooperativeKernelMultiDevice

static inline hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const hipError_t status = hitGetSurvivingProperties(properties, device);
  if (status != hipSuccess) return status;

  const struct {
    int* field;
    enum cudaDeviceAttr attribute;
  } lost[] = {
      {&properties->clockRate, cudaDevAttrClockRate},
      {&properties->clockInstructionRate, cudaDevAttrClockRate},
      {&properties->memoryClockRate, cudaDevAttrMemoryClockRate},
      {&properties->computeMode, cudaDevAttrComputeMode},
      {&properties->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout},
  };
  for (size_t i = 0; i < sizeof lost / sizeof *lost; ++i) {
    const cudaError_t error = cudaDeviceGetAttribute(lost[i].field, lost[i].attribute, device);
    if (error != cudaSuccess) return hipCUDAErrorTohipError(error);
  }
  properties->cooperativeMultiDeviceLaunch = 0;
  return hipSuccess;
}

static inline hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute,
                                               int device) {
  const hipError_t status = hitGetSurvivingAttribute(value, attribute, device);
  if (status == hipSuccess && attribute == hipDeviceAttributeCooperativeMultiDeviceLaunch) {
    *value = 0;
  }
  return status;
}

#define hipLaunchCooperativeKernelMultiDevice \
  _Pragma("GCC error \"multi-device cooperative launch was removed in CUDA 13\"")
