// The functions that copy rectangles and boxes.
#include "runtime/devices/device.h"
#include "runtime/memory/copy.h"

using namespace hit::runtime;

namespace {

hipError_t copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                   size_t height, hipMemcpyKind kind, When when) {
  return api([&] {
    issue(Copy(in_memory(to, to_pitch), in_memory(from, from_pitch), {width, height, 1}, kind),
          when);
  });
}

hipError_t copy_2d_to_array(hipArray* to, size_t x, size_t y, const void* from, size_t pitch,
                            size_t width, size_t height, hipMemcpyKind kind, When when) {
  return api([&] {
    issue(Copy(in_array(to, x, y), in_memory(from, pitch), {width, height, 1}, kind), when);
  });
}

hipError_t copy_2d_from_array(void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y,
                              size_t width, size_t height, hipMemcpyKind kind, When when) {
  return api([&] {
    issue(Copy(in_memory(to, pitch), in_array(from, x, y), {width, height, 1}, kind), when);
  });
}

// The driver-style structures have a field for each type of memory, and only one of them is set.
Place driver_place(hipMemoryType type, const void* host, const void* device, hipArray_const_t array,
                   size_t pitch, size_t width, size_t rows, const hipPos& at) {
  if (type == hipMemoryTypeArray) {
    require(array != nullptr);
    return {nullptr, 0, 0, array, at};
  }
  require(type == hipMemoryTypeHost || type == hipMemoryTypeDevice || type == hipMemoryTypeUnified);
  require(pitch == 0 || sum(at.x, width) <= pitch);
  return {type == hipMemoryTypeHost ? host : device, pitch != 0 ? pitch : sum(at.x, width), rows,
          nullptr, at};
}

hipError_t driver_copy_2d(const hip_Memcpy2D* parameters, When when) {
  return api([&] {
    const hip_Memcpy2D& p = checked(parameters);
    const Place to = driver_place(p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, p.dstPitch,
                                  p.WidthInBytes, 0, {p.dstXInBytes, p.dstY, 0});
    const Place from = driver_place(p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, p.srcPitch,
                                    p.WidthInBytes, 0, {p.srcXInBytes, p.srcY, 0});
    issue(Copy(to, from, {p.WidthInBytes, p.Height, 1}, hipMemcpyDefault), when);
  });
}

hipError_t driver_copy_3d(const HIP_MEMCPY3D* parameters, When when) {
  return api([&] { issue(driver_copy(checked(parameters)), when); });
}

}  // namespace

Copy hit::runtime::driver_copy(const HIP_MEMCPY3D& p) {
  const Place to = driver_place(p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, p.dstPitch,
                                p.WidthInBytes, p.dstHeight, {p.dstXInBytes, p.dstY, p.dstZ});
  const Place from = driver_place(p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, p.srcPitch,
                                  p.WidthInBytes, p.srcHeight, {p.srcXInBytes, p.srcY, p.srcZ});
  return {to, from, {p.WidthInBytes, p.Height, p.Depth}, hipMemcpyDefault};
}

hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, hipMemcpyKind kind) {
  return copy_2d(to, to_pitch, from, from_pitch, width, height, kind, now(nullptr));
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return copy_2d(to, to_pitch, from, from_pitch, width, height, kind, later(stream));
}

hipError_t hipMemcpy2DToArray(hipArray* to, size_t x, size_t y, const void* from, size_t pitch,
                              size_t width, size_t height, hipMemcpyKind kind) {
  return copy_2d_to_array(to, x, y, from, pitch, width, height, kind, now());
}

hipError_t hipMemcpy2DToArrayAsync(hipArray* to, size_t x, size_t y, const void* from, size_t pitch,
                                   size_t width, size_t height, hipMemcpyKind kind,
                                   hipStream_t stream) {
  return copy_2d_to_array(to, x, y, from, pitch, width, height, kind, later(stream));
}

hipError_t hipMemcpy2DFromArray(void* to, size_t pitch, hipArray_const_t from, size_t x, size_t y,
                                size_t width, size_t height, hipMemcpyKind kind) {
  return copy_2d_from_array(to, pitch, from, x, y, width, height, kind, now());
}

hipError_t hipMemcpy2DFromArrayAsync(void* to, size_t pitch, hipArray_const_t from, size_t x,
                                     size_t y, size_t width, size_t height, hipMemcpyKind kind,
                                     hipStream_t stream) {
  return copy_2d_from_array(to, pitch, from, x, y, width, height, kind, later(stream));
}

#ifdef HIT_DECLARES_hipMemcpy2DArrayToArray
hipError_t hipMemcpy2DArrayToArray(hipArray* to, size_t to_x, size_t to_y, hipArray_const_t from,
                                   size_t from_x, size_t from_y, size_t width, size_t height,
                                   hipMemcpyKind kind) {
  return api([&] {
    issue(Copy(in_array(to, to_x, to_y), in_array(from, from_x, from_y), {width, height, 1}, kind),
          now());
  });
}
#endif

hipError_t hipMemcpy3D(const hipMemcpy3DParms* parameters) {
  return api([&] { issue(Copy(checked(parameters)), now()); });
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* parameters, hipStream_t stream) {
  return api([&] { issue(Copy(checked(parameters)), later(stream)); });
}

hipError_t hipMemcpyParam2D(const hip_Memcpy2D* parameters) {
  return driver_copy_2d(parameters, now());
}

hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D* parameters, hipStream_t stream) {
  return driver_copy_2d(parameters, later(stream));
}

hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* parameters) {
  return driver_copy_2d(parameters, now());
}

hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D* parameters) {
  return driver_copy_3d(parameters, now());
}

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* parameters, hipStream_t stream) {
  return driver_copy_3d(parameters, later(stream));
}

#ifdef HIT_DECLARES_hipMemcpy3DPeer
namespace {

Copy peer_copy(const hipMemcpy3DPeerParms& p) {
  get_device(p.srcDevice);
  get_device(p.dstDevice);
  return Copy(hipMemcpy3DParms{p.srcArray, p.srcPos, p.srcPtr, p.dstArray, p.dstPos, p.dstPtr,
                               p.extent, hipMemcpyDeviceToDevice});
}

}  // namespace

// Like hipMemcpyPeer, it is ordered after the work of both devices.
hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms* parameters) {
  return api([&] {
    const Copy copy = peer_copy(checked(parameters));
    synchronize_device(parameters->srcDevice);
    synchronize_device(parameters->dstDevice);
    issue(copy, now(nullptr));
  });
}

hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms* parameters, hipStream_t stream) {
  return api([&] { issue(peer_copy(checked(parameters)), later(stream)); });
}
#endif
