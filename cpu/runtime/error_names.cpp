// The names and texts of the error codes. Asking for them leaves the last error alone.
#include <string_view>
#include <utility>

#include "runtime/api.h"

using namespace hit::runtime;

namespace {

// Programs and their expected output compare with these, so they are ROCm's to the letter. They go
// by name, since not every header has every code.
constexpr std::pair<std::string_view, const char*> kErrorTexts[] = {
    {"hipSuccess", "no error"},
    {"hipErrorInvalidValue", "invalid argument"},
    {"hipErrorOutOfMemory", "out of memory"},
    {"hipErrorNotInitialized", "initialization error"},
    {"hipErrorDeinitialized", "driver shutting down"},
    {"hipErrorProfilerDisabled", "profiler disabled while using external profiling tool"},
    {"hipErrorProfilerNotInitialized", "profiler is not initialized"},
    {"hipErrorProfilerAlreadyStarted", "profiler already started"},
    {"hipErrorProfilerAlreadyStopped", "profiler already stopped"},
    {"hipErrorInvalidConfiguration", "invalid configuration argument"},
    {"hipErrorInvalidPitchValue", "invalid pitch argument"},
    {"hipErrorInvalidSymbol", "invalid device symbol"},
    {"hipErrorInvalidDevicePointer", "invalid device pointer"},
    {"hipErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
    {"hipErrorInsufficientDriver", "driver version is insufficient for runtime version"},
    {"hipErrorMissingConfiguration", "__global__ function call is not configured"},
    {"hipErrorPriorLaunchFailure", "unspecified launch failure in prior launch"},
    {"hipErrorInvalidDeviceFunction", "invalid device function"},
    {"hipErrorNoDevice", "no ROCm-capable device is detected"},
    {"hipErrorInvalidDevice", "invalid device ordinal"},
    {"hipErrorInvalidImage", "device kernel image is invalid"},
    {"hipErrorInvalidContext", "invalid device context"},
    {"hipErrorContextAlreadyCurrent", "context is already current context"},
    {"hipErrorMapFailed", "mapping of buffer object failed"},
    {"hipErrorUnmapFailed", "unmapping of buffer object failed"},
    {"hipErrorArrayIsMapped", "array is mapped"},
    {"hipErrorAlreadyMapped", "resource already mapped"},
    {"hipErrorNoBinaryForGpu", "no kernel image is available for execution on the device"},
    {"hipErrorAlreadyAcquired", "resource already acquired"},
    {"hipErrorNotMapped", "resource not mapped"},
    {"hipErrorNotMappedAsArray", "resource not mapped as array"},
    {"hipErrorNotMappedAsPointer", "resource not mapped as pointer"},
    {"hipErrorECCNotCorrectable", "uncorrectable ECC error encountered"},
    {"hipErrorUnsupportedLimit", "limit is not supported on this architecture"},
    {"hipErrorContextAlreadyInUse", "exclusive-thread device already in use by a different thread"},
    {"hipErrorPeerAccessUnsupported", "peer access is not supported between these two devices"},
    {"hipErrorInvalidKernelFile", "invalid kernel file"},
    {"hipErrorInvalidGraphicsContext", "invalid OpenGL or DirectX context"},
    {"hipErrorInvalidSource", "device kernel image is invalid"},
    {"hipErrorFileNotFound", "file not found"},
    {"hipErrorSharedObjectSymbolNotFound", "shared object symbol not found"},
    {"hipErrorSharedObjectInitFailed", "shared object initialization failed"},
    {"hipErrorOperatingSystem", "OS call failed or operation not supported on this OS"},
    {"hipErrorInvalidHandle", "invalid resource handle"},
    {"hipErrorIllegalState", "the operation cannot be performed in the present state"},
    {"hipErrorNotFound", "named symbol not found"},
    {"hipErrorNotReady", "device not ready"},
    {"hipErrorIllegalAddress", "an illegal memory access was encountered"},
    {"hipErrorLaunchOutOfResources", "too many resources requested for launch"},
    {"hipErrorLaunchTimeOut", "the launch timed out and was terminated"},
    {"hipErrorPeerAccessAlreadyEnabled", "peer access is already enabled"},
    {"hipErrorPeerAccessNotEnabled", "peer access has not been enabled"},
    {"hipErrorSetOnActiveProcess", "cannot set while device is active in this process"},
    {"hipErrorContextIsDestroyed", "context is destroyed"},
    {"hipErrorAssert", "device-side assert triggered"},
    {"hipErrorHostMemoryAlreadyRegistered",
     "part or all of the requested memory range is already mapped"},
    {"hipErrorHostMemoryNotRegistered",
     "pointer does not correspond to a registered memory region"},
    {"hipErrorLaunchFailure", "unspecified launch failure"},
    {"hipErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"},
    {"hipErrorNotSupported", "operation not supported"},
    {"hipErrorStreamCaptureUnsupported", "operation not permitted when stream is capturing"},
    {"hipErrorStreamCaptureInvalidated", "operation failed due to a previous error during capture"},
    {"hipErrorStreamCaptureMerge",
     "operation would result in a merge of separate capture sequences"},
    {"hipErrorStreamCaptureUnmatched", "capture was not ended in the same stream as it began"},
    {"hipErrorStreamCaptureUnjoined", "capturing stream has unjoined work"},
    {"hipErrorStreamCaptureIsolation", "dependency created on uncaptured work in another stream"},
    {"hipErrorStreamCaptureImplicit",
     "operation would make the legacy stream depend on a capturing blocking stream"},
    {"hipErrorCapturedEvent",
     "operation not permitted on an event last recorded in a capturing stream"},
    {"hipErrorStreamCaptureWrongThread",
     "attempt to terminate a thread-local capture sequence from another thread"},
    {"hipErrorGraphExecUpdateFailure",
     "the graph update was not performed because it included changes which violated constraints "
     "specific to instantiated graph update"},
    {"hipErrorInvalidChannelDescriptor",
     "invalid resource description of texture passed to the api"},
    {"hipErrorInvalidTexture", "invalid texture object passed to the api"},
    {"hipErrorRuntimeMemory", "runtime memory call returned error"},
    {"hipErrorRuntimeOther", "runtime call other than memory returned error"},
};

// Null for a number that is no code. Not a switch: some codes have two names, and the first is the
// current one.
const char* name_of(hipError_t error) {
#define HIP_ERROR(name) \
  if (error == (name)) return #name;
#include "errors.inc"
#undef HIP_ERROR
  return nullptr;
}

hipError_t describe_error(hipError_t error, const char** answer,
                          const char* (*describe)(hipError_t)) {
  if (answer == nullptr) return hipErrorInvalidValue;
  *answer = describe(error);
  return name_of(error) != nullptr ? hipSuccess : hipErrorInvalidValue;
}

}  // namespace

const char* hipGetErrorName(hipError_t error) {
  if (error == hipErrorTbd) return "hipErrorTbd";
  const char* name = name_of(error);
  return name != nullptr ? name : "hipErrorUnknown";
}

const char* hipGetErrorString(hipError_t error) {
  const char* wanted = hipGetErrorName(error);
  if (rocm::kErrorStringIsTheName) return wanted;
  for (const auto& [name, text] : kErrorTexts) {
    if (name == wanted) return text;
  }
  return "unknown error";
}

hipError_t hipDrvGetErrorName(hipError_t error, const char** name) {
  return describe_error(error, name, hipGetErrorName);
}

hipError_t hipDrvGetErrorString(hipError_t error, const char** text) {
  return describe_error(error, text, hipGetErrorString);
}
