// Supplies the properties that cudaDeviceProp lost in CUDA 13. Even a HIP that knows CUDA 13
// leaves them unset.
#pragma once

#undef hipGetDeviceProperties
#undef hipDeviceGetAttribute
#pragma pop_macro("hipGetDeviceProperties")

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
#if HIP_VERSION_MAJOR >= 6
    {&properties->deviceOverlap, cudaDevAttrGpuOverlap},
    {&properties->maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth},
    {&properties->singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio},
#endif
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
  if (attribute != hipDeviceAttributeCooperativeMultiDeviceLaunch) {
    return hitGetSurvivingAttribute(value, attribute, device);
  }
  // Another attribute stands in, so that the arguments are still checked.
  const hipError_t status =
      hitGetSurvivingAttribute(value, hipDeviceAttributeCooperativeLaunch, device);
  if (status == hipSuccess) *value = 0;
  return status;
}
