// All that differs between the versions of HIP that we build with. No other file of the runtime
// asks for the version.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <tuple>

#define HIT_SINCE_HIP(major, minor) \
  (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= (major)*100 + (minor))

// What the headers have.

#define HIT_HAS_GCN_ARCH (!HIT_SINCE_HIP(6, 0))
#define HIT_HAS_CUDA_DEVICE_PROPERTIES HIT_SINCE_HIP(6, 0)

// The linkage of the launches in hip_ext.h, which only clang can read.
#if HIT_SINCE_HIP(6, 1)
#define HIT_EXT_LINKAGE extern "C"
#else
#define HIT_EXT_LINKAGE extern "C++"
#endif

#if HIT_SINCE_HIP(6, 0)
// Programs can look inside an array's handle in HIP 5. Later headers leave the type to the runtime.
struct hipArray {
  void* data;
  hipChannelFormatDesc desc;
  unsigned type, width, height, depth;
  hipArray_Format Format;
  unsigned NumChannels, textureType;
};
#endif

namespace hit::runtime {

template <class Result, class... Parameters>
std::tuple<Parameters...> parameters_of(Result (*)(Parameters...));

// The type that this version's header gives to a parameter, for those that it has changed.
template <auto function, size_t position>
using Parameter = std::tuple_element_t<position, decltype(parameters_of(function))>;

}  // namespace hit::runtime

// We supply these on every version, though HIP 5.2's header doesn't declare them.
extern "C" {

hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR*, hipArray*);
hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR*, hipArray*);
hipError_t hipArrayGetInfo(hipChannelFormatDesc*, hipExtent*, unsigned* flags, hipArray*);
hipError_t hipDrvGetErrorName(hipError_t, const char**);
hipError_t hipDrvGetErrorString(hipError_t, const char**);
hipError_t hipGraphNodeGetEnabled(hipGraphExec_t, hipGraphNode_t, unsigned*);
hipError_t hipGraphNodeSetEnabled(hipGraphExec_t, hipGraphNode_t, unsigned);
hipError_t hipGraphUpload(hipGraphExec_t, hipStream_t);
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned,
                                            unsigned, unsigned, unsigned, hipStream_t, void**);
hipError_t hipStreamGetDevice(hipStream_t, hipDevice_t*);

hipError_t hipEventRecord_spt(hipEvent_t, hipStream_t);
hipError_t hipGraphLaunch_spt(hipGraphExec_t, hipStream_t);
hipError_t hipLaunchHostFunc_spt(hipStream_t, hipHostFn_t, void*);
hipError_t hipMemcpy2DAsync_spt(void*, size_t, const void*, size_t, size_t, size_t, hipMemcpyKind,
                                hipStream_t);
hipError_t hipMemcpy2DFromArrayAsync_spt(void*, size_t, hipArray_const_t, size_t, size_t, size_t,
                                         size_t, hipMemcpyKind, hipStream_t);
hipError_t hipMemcpy2DToArrayAsync_spt(hipArray*, size_t, size_t, const void*, size_t, size_t,
                                       size_t, hipMemcpyKind, hipStream_t);
hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms*, hipStream_t);
hipError_t hipMemcpyFromArray_spt(void*, hipArray_const_t, size_t, size_t, size_t, hipMemcpyKind);
hipError_t hipMemcpyFromSymbolAsync_spt(void*, const void*, size_t, size_t, hipMemcpyKind,
                                        hipStream_t);
hipError_t hipMemcpyToSymbolAsync_spt(const void*, const void*, size_t, size_t, hipMemcpyKind,
                                      hipStream_t);
hipError_t hipMemset2DAsync_spt(void*, size_t, int, size_t, size_t, hipStream_t);
hipError_t hipMemset3DAsync_spt(hipPitchedPtr, int, hipExtent, hipStream_t);
hipError_t hipMemsetAsync_spt(void*, int, size_t, hipStream_t);
hipError_t hipStreamAddCallback_spt(hipStream_t, hipStreamCallback_t, void*, unsigned);
hipError_t hipStreamBeginCapture_spt(hipStream_t, hipStreamCaptureMode);
hipError_t hipStreamEndCapture_spt(hipStream_t, hipGraph_t*);
hipError_t hipStreamGetCaptureInfo_spt(hipStream_t, hipStreamCaptureStatus*, unsigned long long*);
hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t, hipStreamCaptureStatus*, unsigned long long*,
                                          hipGraph_t*, const hipGraphNode_t**, size_t*);
hipError_t hipStreamIsCapturing_spt(hipStream_t, hipStreamCaptureStatus*);

}  // extern "C"
