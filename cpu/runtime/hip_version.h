// All that differs between the versions of HIP that we build with. No other file of the runtime
// asks for the version. Code that needs a name which only some headers have stands under
// `#ifdef HIT_DECLARES_name`, from declarations.cmake.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <tuple>

#define HIT_SINCE_HIP(major, minor) \
  (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 100 * (major) + (minor))

// How AMD's runtime of this version answers, by its source (hipamd/src of ROCm/clr).
namespace hit::runtime::rocm {

constexpr bool since(int major, int minor) { return HIT_SINCE_HIP(major, minor); }

// Errors. Where the last error isn't sticky, every call's result replaces it, even hipSuccess.
inline constexpr bool kLastErrorIsSticky = since(7, 0);
inline constexpr bool kLastResultIsKeptApart = since(6, 4);  // for hipExtGetLastError
inline constexpr bool kErrorStringIsTheName = !since(5, 3);

// Memory.
inline constexpr bool kReportsUnregisteredMemory = since(6, 0);
inline constexpr bool kNullIsUnregisteredMemory = since(7, 0);
inline constexpr hipError_t kNoAddressRange =
    since(5, 5) ? hipErrorNotFound : hipErrorInvalidDevicePointer;
inline constexpr bool kAllocPitchChecksElementSize = since(5, 3);
inline constexpr bool kAllocPitchRefusesZero = since(5, 4);
inline constexpr bool kMallocAsyncTakesZero = since(5, 6);
inline constexpr bool kFreeAsyncTakesNull = since(7, 0);
inline constexpr bool kFreeOfPoolMemoryWaits = !since(7, 0);
inline constexpr bool kHostAllocChecksFlags = since(6, 4);
inline constexpr bool kDevicePointerChecksFlags = since(6, 1);
inline constexpr bool kFillOfDeviceMemoryReturnsAtOnce = since(5, 6);
inline constexpr bool kArraysRefuseThreeChannels = since(5, 6);
inline constexpr bool kSymbolCopyChecksDirection = since(5, 3);

// Changing an instantiated graph.
inline constexpr bool kUpdateKeepsDirection = since(6, 0);
inline constexpr bool kExecutableNodeKeepsDirection = since(6, 2);

// Capture.
inline constexpr bool kRefusalSpoilsCapture = since(6, 2);
inline constexpr bool kCaptureForbidsStreamWaits = since(5, 5);
inline constexpr bool kCaptureForbidsDeviceWait = since(6, 2);
inline constexpr bool kAnyCaptureForbidsSynchronousCopies = since(6, 2);  // else only a global one
inline constexpr bool kCaptureForbidsSettings =
    since(7, 0);  // and managed memory, and polling events
inline constexpr bool kCaptureForbidsNullStream = since(7, 1);
inline constexpr bool kCapturesCopyWithStream = !since(7, 0);
inline constexpr hipError_t kQueryOfCapturedEvent =
    since(6, 2) ? hipErrorCapturedEvent : hipSuccess;
inline constexpr hipError_t kWaitForCapturedEvent = since(6, 2)   ? hipErrorCapturedEvent
                                                    : since(5, 7) ? hipErrorStreamCaptureUnsupported
                                                                  : hipSuccess;

// A stream that has been destroyed. Other functions give hipErrorContextIsDestroyed.
inline constexpr hipError_t kBadStreamOfPool =
    since(6, 2) ? hipErrorInvalidHandle : hipErrorInvalidValue;
inline constexpr hipError_t kBadWaitingStream = since(5, 7)   ? hipErrorInvalidHandle
                                                : since(5, 6) ? hipErrorInvalidValue
                                                              : hipErrorContextIsDestroyed;

// What one family of launching functions returns for each mistake.
struct LaunchErrors {
  hipError_t bad_stream;
  hipError_t empty;  // a side of the grid or the block is 0
  hipError_t block_too_large;
  hipError_t too_much_shared_memory;
};

constexpr hipError_t configuration_if(bool condition) {
  return condition ? hipErrorInvalidConfiguration : hipErrorInvalidValue;
}

inline constexpr LaunchErrors kLaunch = {
    hipErrorInvalidValue,
    configuration_if((since(6, 0) && !since(6, 4)) || since(7, 0)),
    configuration_if(!since(5, 5) || since(7, 0)),
    hipErrorInvalidValue,
};
inline constexpr LaunchErrors kCooperativeLaunch = {
    since(7, 0)   ? hipErrorInvalidHandle
    : since(6, 3) ? hipErrorContextIsDestroyed
                  : hipErrorInvalidValue,
    kLaunch.empty,
    configuration_if(true),
    since(6, 3) ? hipErrorCooperativeLaunchTooLarge : hipErrorInvalidValue,
};
inline constexpr LaunchErrors kModuleLaunch = {
    since(7, 0) ? hipErrorContextIsDestroyed : hipErrorInvalidValue,
    configuration_if(since(6, 0) && !since(6, 4)),
    configuration_if(!since(5, 5)),
    hipErrorInvalidValue,
};
inline constexpr LaunchErrors kExtModuleLaunch = {
    kModuleLaunch.bad_stream,
    kLaunch.empty,
    kLaunch.block_too_large,
    hipErrorInvalidValue,
};
inline constexpr LaunchErrors kCooperativeModuleLaunch = {
    kModuleLaunch.bad_stream,
    kModuleLaunch.empty,
    kLaunch.block_too_large,
    since(7, 0) ? hipErrorCooperativeLaunchTooLarge : hipErrorInvalidValue,
};

// Devices, events, modules and textures.
inline constexpr bool kShortBusIdIsAnError = since(5, 5);
inline constexpr bool kSharedEventMustBeUntimed = since(5, 3);
inline constexpr bool kChecksFunctionAttributes = since(6, 4);
inline constexpr hipError_t kEmptyName = since(5, 5) ? hipErrorInvalidValue : hipErrorNotFound;
inline constexpr hipError_t kEmptyModuleFile =
    since(7, 0) ? hipErrorInvalidImage : hipErrorInvalidValue;
inline constexpr hipError_t kNullIn2DBinding =
    since(7, 0) ? hipErrorNotFound : hipErrorInvalidValue;
inline constexpr const char* kRtcStandard = since(7, 0) ? "-std=c++17" : "-std=c++14";

// The headers that hipRTC has built in, so that its programs use them with no #include.
inline constexpr const char* kRtcHeaders[] = {
    "hip_runtime.h",  "hip_fp16.h",
#if HIT_SINCE_HIP(5, 6)
    "hip_bfloat16.h", "hip_cooperative_groups.h",
#endif
#if HIT_SINCE_HIP(6, 0)
    "hip_complex.h",  "hip_math_constants.h",
#endif
};

#if HIT_SINCE_HIP(7, 0)
inline constexpr hipError_t kNullChannelFormat = hipErrorInvalidChannelDescriptor;
inline constexpr hipError_t kNullTextureReference = hipErrorInvalidTexture;
#else
inline constexpr hipError_t kNullChannelFormat = hipErrorInvalidValue;
inline constexpr hipError_t kNullTextureReference = hipErrorInvalidValue;
#endif

#if HIT_SINCE_HIP(5, 7)
inline constexpr hipMemoryType kTypeOfManagedMemory = hipMemoryTypeManaged;
#else
inline constexpr hipMemoryType kTypeOfManagedMemory = hipMemoryTypeHost;
#endif

// Values that older headers lack. Where one is absent, it stands for one that is always there.

#ifdef hipStreamLegacy
inline bool is_null_stream(hipStream_t stream) {
  return stream == nullptr || stream == hipStreamLegacy;
}
#else
inline bool is_null_stream(hipStream_t stream) { return stream == nullptr; }
#endif

#if HIT_SINCE_HIP(6, 2)
inline size_t limit_of(const hipMemPoolProps& properties) { return properties.maxSize; }
#else
inline size_t limit_of(const hipMemPoolProps& /*properties*/) { return 0; }
#endif

inline constexpr unsigned kCopyWithoutComputeUnits = since(6, 1) ? 1024 : +hipMemcpyDeviceToDevice;
inline constexpr unsigned kLastMallocFlag = since(6, 2) ? 4 : since(5, 5) ? 3 : 2;
inline constexpr unsigned kRegisterUncached = since(7, 0) ? 0x80000000 : 0;
inline constexpr unsigned kHostAllocUncached = since(7, 0) ? 0x10000000 : 0;
inline constexpr unsigned kEventWithoutSystemFence = since(5, 6) ? 0x20000000 : 0;
inline constexpr unsigned kExternalEvent = since(6, 4) ? 1 : 0;  // to record it, or to wait for it
inline constexpr int kPriorityOfNode = since(6, 2) ? 8 : +hipKernelNodeAttributeCooperative;
inline constexpr unsigned kUseNodePriority = since(6, 2) ? 8 : 0;

}  // namespace hit::runtime::rocm

// What the headers' types look like.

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
