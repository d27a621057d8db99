// Gives HIP's wrappers the signatures that CUDA had before version 13.
#pragma once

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

static inline cudaError_t hitMemPrefetchAsync(const void* memory, size_t bytes, int device,
                                              cudaStream_t stream) {
  return cudaMemPrefetchAsync(memory, bytes, hitMemLocation(device), 0, stream);
}

static inline cudaError_t hitUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                       size_t count, unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(stream, nodes, NULL, count, flags);
}

#pragma push_macro("cuCtxCreate")
#pragma push_macro("cudaMemPrefetchAsync")
#pragma push_macro("cudaStreamUpdateCaptureDependencies")
#undef cuCtxCreate
#undef cudaMemPrefetchAsync
#undef cudaStreamUpdateCaptureDependencies
#define cuCtxCreate hitCtxCreate
#define cudaMemPrefetchAsync hitMemPrefetchAsync
#define cudaStreamUpdateCaptureDependencies hitUpdateCaptureDependencies

#define cudaMemAdvise(memory, bytes, advice, device) \
  cudaMemAdvise(memory, bytes, advice, hitMemLocation(device))

// Graph edges can now carry data, which HIP's never do.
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

// cudaDeviceProp lost these fields. HIP copies each between that struct and its own, where it has
// the same name, so under the name of a surviving field the copy only repeats a harmless one.
// cuda13_after.h then wraps the two functions that must report the real values.
#define clockRate regsPerBlock
#define memoryClockRate regsPerBlock
#define computeMode regsPerBlock
#define kernelExecTimeoutEnabled regsPerBlock
#define cooperativeMultiDeviceLaunch regsPerBlock
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrCooperativeLaunch
#define hipGetDeviceProperties hitGetSurvivingProperties
#define hipDeviceGetAttribute hitGetSurvivingAttribute

#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
