// What HIP's header calls in a program built with -fgpu-default-stream=per-thread: the same
// functions, with the calling thread's own stream in place of the null stream.
#include "runtime/graphs/capture.h"

using namespace hit::runtime;

namespace {

hipStream_t own(hipStream_t stream) {
  return rocm::is_null_stream(stream) ? hipStreamPerThread : stream;
}

// Makes a synchronous function of an asynchronous one.
template <class Function, class... Arguments>
hipError_t synchronously(Function asynchronous, Arguments... arguments) {
  if (const hipError_t error = api([] { refuse_synchronous_copy(); })) return error;
  if (const hipError_t error = asynchronous(arguments..., hipStreamPerThread)) return error;
  return hipStreamSynchronize(hipStreamPerThread);
}

}  // namespace

hipError_t hipMemcpy_spt(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return synchronously(hipMemcpyWithStream, to, from, bytes, kind);
}

hipError_t hipMemcpyAsync_spt(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                              hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, kind, own(stream));
}

hipError_t hipMemcpyToSymbol_spt(const void* symbol, const void* from, size_t bytes, size_t offset,
                                 hipMemcpyKind kind) {
  return synchronously(hipMemcpyToSymbolAsync_spt, symbol, from, bytes, offset, kind);
}

hipError_t hipMemcpyFromSymbol_spt(void* to, const void* symbol, size_t bytes, size_t offset,
                                   hipMemcpyKind kind) {
  return synchronously(hipMemcpyFromSymbolAsync_spt, to, symbol, bytes, offset, kind);
}

hipError_t hipMemcpy2D_spt(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                           size_t width, size_t height, hipMemcpyKind kind) {
  return synchronously(hipMemcpy2DAsync, to, to_pitch, from, from_pitch, width, height, kind);
}

hipError_t hipMemcpy2DToArray_spt(hipArray* to, size_t x, size_t y, const void* from, size_t pitch,
                                  size_t width, size_t height, hipMemcpyKind kind) {
  return synchronously(hipMemcpy2DToArrayAsync, to, x, y, from, pitch, width, height, kind);
}

hipError_t hipMemcpy2DFromArray_spt(void* to, size_t pitch, hipArray_const_t from, size_t x,
                                    size_t y, size_t width, size_t height, hipMemcpyKind kind) {
  return synchronously(hipMemcpy2DFromArrayAsync, to, pitch, from, x, y, width, height, kind);
}

hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms* parameters) {
  return synchronously(hipMemcpy3DAsync, parameters);
}

hipError_t hipMemset_spt(void* start, int value, size_t bytes) {
  return synchronously(hipMemsetAsync, start, value, bytes);
}

hipError_t hipMemset2D_spt(void* start, size_t pitch, int value, size_t width, size_t height) {
  return synchronously(hipMemset2DAsync, start, pitch, value, width, height);
}

hipError_t hipMemset3D_spt(hipPitchedPtr memory, int value, hipExtent size) {
  return synchronously(hipMemset3DAsync, memory, value, size);
}

hipError_t hipMemcpyToSymbolAsync_spt(const void* symbol, const void* from, size_t bytes,
                                      size_t offset, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, own(stream));
}

hipError_t hipMemcpyFromSymbolAsync_spt(void* to, const void* symbol, size_t bytes, size_t offset,
                                        hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, own(stream));
}

hipError_t hipMemcpy2DAsync_spt(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                size_t width, size_t height, hipMemcpyKind kind,
                                hipStream_t stream) {
  return hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, own(stream));
}

hipError_t hipMemcpy2DToArrayAsync_spt(hipArray* to, size_t x, size_t y, const void* from,
                                       size_t pitch, size_t width, size_t height,
                                       hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DToArrayAsync(to, x, y, from, pitch, width, height, kind, own(stream));
}

hipError_t hipMemcpy2DFromArrayAsync_spt(void* to, size_t pitch, hipArray_const_t from, size_t x,
                                         size_t y, size_t width, size_t height, hipMemcpyKind kind,
                                         hipStream_t stream) {
  return hipMemcpy2DFromArrayAsync(to, pitch, from, x, y, width, height, kind, own(stream));
}

hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms* parameters, hipStream_t stream) {
  return hipMemcpy3DAsync(parameters, own(stream));
}

hipError_t hipMemsetAsync_spt(void* start, int value, size_t bytes, hipStream_t stream) {
  return hipMemsetAsync(start, value, bytes, own(stream));
}

hipError_t hipMemset2DAsync_spt(void* start, size_t pitch, int value, size_t width, size_t height,
                                hipStream_t stream) {
  return hipMemset2DAsync(start, pitch, value, width, height, own(stream));
}

hipError_t hipMemset3DAsync_spt(hipPitchedPtr memory, int value, hipExtent size,
                                hipStream_t stream) {
  return hipMemset3DAsync(memory, value, size, own(stream));
}

hipError_t hipStreamQuery_spt(hipStream_t stream) { return hipStreamQuery(own(stream)); }

hipError_t hipStreamSynchronize_spt(hipStream_t stream) {
  return hipStreamSynchronize(own(stream));
}

hipError_t hipStreamGetPriority_spt(hipStream_t stream, int* priority) {
  return hipStreamGetPriority(own(stream), priority);
}

hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned* flags) {
  return hipStreamGetFlags(own(stream), flags);
}

hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return hipStreamWaitEvent(own(stream), event, flags);
}

hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream) {
  return hipEventRecord(event, own(stream));
}

hipError_t hipLaunchKernel_spt(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, hipStream_t stream) {
  return hipLaunchKernel(kernel, grid, block, arguments, shared_bytes, own(stream));
}

hipError_t hipLaunchCooperativeKernel_spt(const void* kernel, dim3 grid, dim3 block,
                                          void** arguments, uint32_t shared_bytes,
                                          hipStream_t stream) {
  return hipLaunchCooperativeKernel(kernel, grid, block, arguments, shared_bytes, own(stream));
}

hipError_t hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t function, void* data) {
  return hipLaunchHostFunc(own(stream), function, data);
}

hipError_t hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t callback, void* data,
                                    unsigned flags) {
  return hipStreamAddCallback(own(stream), callback, data, flags);
}

hipError_t hipGraphLaunch_spt(hipGraphExec_t executable, hipStream_t stream) {
  return hipGraphLaunch(executable, own(stream));
}

hipError_t hipStreamBeginCapture_spt(hipStream_t stream, hipStreamCaptureMode mode) {
  return hipStreamBeginCapture(own(stream), mode);
}

hipError_t hipStreamEndCapture_spt(hipStream_t stream, hipGraph_t* graph) {
  return hipStreamEndCapture(own(stream), graph);
}

hipError_t hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamIsCapturing(own(stream), status);
}

hipError_t hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus* status,
                                       unsigned long long* id) {
  return hipStreamGetCaptureInfo(own(stream), status, id);
}

hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t stream, hipStreamCaptureStatus* status,
                                          unsigned long long* id, hipGraph_t* graph,
                                          const hipGraphNode_t** dependencies, size_t* count) {
  return hipStreamGetCaptureInfo_v2(own(stream), status, id, graph, dependencies, count);
}
