// Shows HIP's wrappers CUDA 13 as if it were CUDA 12.
#pragma once

// Some of HIP 7's headers have a branch for CUDA 13 in only some wrappers. Now none takes it.
#pragma push_macro("CUDA_VERSION")
#undef CUDA_VERSION
#define CUDA_VERSION 12090

static inline struct cudaMemLocation hitMemLocation(int device) {
  struct cudaMemLocation location;
  location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  location.id = device == cudaCpuDeviceId ? 0 : device;
  return location;
}

// CUDA defines these names as macros, to select a version or a per-thread default stream.
static inline CUresult hitCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, NULL, flags, device);
}

static inline cudaError_t hitMemPrefetchAsync(const void* memory, size_t bytes,
                                              struct cudaMemLocation location, unsigned flags,
                                              cudaStream_t stream) {
  return cudaMemPrefetchAsync(memory, bytes, location, flags, stream);
}

static inline cudaError_t hitUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                       size_t count, unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(stream, nodes, NULL, count, flags);
}

// A batch no longer tells which of its copies failed. SIZE_MAX stands for no copy in particular.
static inline cudaError_t hitMemcpyBatchAsync(void** to, void** from, size_t* sizes, size_t count,
                                              struct cudaMemcpyAttributes* attributes,
                                              size_t* starts, size_t attributeCount,
                                              size_t* culprit, cudaStream_t stream) {
  if (culprit) *culprit = SIZE_MAX;
  return cudaMemcpyBatchAsync(to, (const void* const*)from, sizes, count, attributes, starts,
                              attributeCount, stream);
}

static inline cudaError_t hitMemcpy3DBatchAsync(size_t count, struct cudaMemcpy3DBatchOp* copies,
                                                size_t* culprit, unsigned long long flags,
                                                cudaStream_t stream) {
  if (culprit) *culprit = SIZE_MAX;
  return cudaMemcpy3DBatchAsync(count, copies, flags, stream);
}

#pragma push_macro("cuCtxCreate")
#pragma push_macro("cudaMemPrefetchAsync")
#pragma push_macro("cudaStreamUpdateCaptureDependencies")
#pragma push_macro("cudaMemcpyBatchAsync")
#pragma push_macro("cudaMemcpy3DBatchAsync")
#undef cuCtxCreate
#undef cudaMemPrefetchAsync
#undef cudaStreamUpdateCaptureDependencies
#undef cudaMemcpyBatchAsync
#undef cudaMemcpy3DBatchAsync
#define cuCtxCreate hitCtxCreate
#define cudaMemPrefetchAsync(memory, bytes, device, stream) \
  hitMemPrefetchAsync(memory, bytes, hitMemLocation(device), 0, stream)
#define cudaMemPrefetchAsync_v2 hitMemPrefetchAsync
#define cudaStreamUpdateCaptureDependencies hitUpdateCaptureDependencies
#define cudaMemcpyBatchAsync hitMemcpyBatchAsync
#define cudaMemcpy3DBatchAsync hitMemcpy3DBatchAsync

// The _v2 forms took over the plain names. Parentheses reach the function past our macro.
#define cudaMemAdvise(memory, bytes, advice, device) \
  cudaMemAdvise(memory, bytes, advice, hitMemLocation(device))
#define cudaMemAdvise_v2 (cudaMemAdvise)
#define cudaGraphNodeGetDependentNodes_v2 (cudaGraphNodeGetDependentNodes)

// Graph edges can now carry data, which these calls never give them.
#define cudaGraphAddNode(node, graph, nodes, count, parameters) \
  cudaGraphAddNode(node, graph, nodes, NULL, count, parameters)
#define cudaGraphAddDependencies(graph, from, to, count) \
  cudaGraphAddDependencies(graph, from, to, NULL, count)
#define cudaGraphRemoveDependencies(graph, from, to, count) \
  cudaGraphRemoveDependencies(graph, from, to, NULL, count)
#define cudaGraphGetEdges(graph, from, to, count) cudaGraphGetEdges(graph, from, to, NULL, count)
#define cudaGraphNodeGetDependencies(node, nodes, count) \
  cudaGraphNodeGetDependencies(node, nodes, NULL, count)
#define cudaGraphNodeGetDependentNodes(node, nodes, count) \
  cudaGraphNodeGetDependentNodes(node, nodes, NULL, count)
#define cudaStreamGetCaptureInfo_v2(stream, status, id, graph, nodes, count) \
  cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, NULL, count)
#define cuStreamGetCaptureInfo_v2(stream, status, id, graph, nodes, count) \
  cuStreamGetCaptureInfo(stream, status, id, graph, nodes, NULL, count)

// cudaDeviceProp lost these fields. HIP copies each between that struct and its own, where it has
// the same name, so under the name of a surviving field the copy only repeats a harmless one.
// device_queries_after.h supplies the real values.
#define clockRate regsPerBlock
#define memoryClockRate regsPerBlock
#define computeMode regsPerBlock
#define kernelExecTimeoutEnabled regsPerBlock
#define deviceOverlap regsPerBlock
#define maxTexture1DLinear regsPerBlock
#define singleToDoublePrecisionPerfRatio regsPerBlock
#define cooperativeMultiDeviceLaunch regsPerBlock
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrCooperativeLaunch

#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
