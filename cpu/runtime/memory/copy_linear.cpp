// The functions that copy one run of bytes.
#include "runtime/devices/device.h"
#include "runtime/graphs/capture.h"
#include "runtime/memory/copy.h"
#include "runtime/modules/registration.h"
#include "runtime/textures/array.h"

namespace hit::runtime {
namespace {

char* part_of_symbol(const void* symbol, size_t bytes, size_t offset) {
  const Variable variable = get_variable(symbol);
  require(sum(offset, bytes) <= variable.size);
  return variable.address + offset;
}

// A run of bytes in an array may go on into the next rows.
char* part_of_array(hipArray_const_t handle, size_t x, size_t y, size_t bytes) {
  const auto array = get<Array>(handle);
  require(x <= array->row_bytes() && y < array->size.height);
  const size_t offset = y * array->row_bytes() + x;
  require(sum(offset, bytes) <= array->memory->size);
  return array->memory->start + offset;
}

// The driver-style functions are for arrays of one row.
char* part_of_row(hipArray_const_t handle, size_t x, size_t bytes) {
  require(sum(x, bytes) <= get<Array>(handle)->row_bytes());
  return part_of_array(handle, x, 0, bytes);
}

hipError_t copy_bytes(void* to, const void* from, size_t bytes, hipMemcpyKind kind, When when) {
  return api([&] {
    const Copy copy(to, from, bytes, kind);
    const bool names_device = kind != hipMemcpyHostToHost && kind != hipMemcpyDefault;
    require(bytes == 0 || !names_device || find_allocation(to) || find_allocation(from));
    issue(copy, when);
  });
}

// A graph's nodes take hipMemcpyDefault, but the functions that copy a symbol want to be told.
void issue_symbol_copy(const Copy& copy, When when) {
  require(copy.parameters().kind != hipMemcpyDefault || !rocm::kSymbolCopyChecksDirection,
          hipErrorInvalidMemcpyDirection);
  issue(copy, when);
}

}  // namespace

Copy copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                    hipMemcpyKind kind) {
  char* to = part_of_symbol(symbol, bytes, offset);
  require(from != symbol);
  require(kind != hipMemcpyDeviceToHost && kind != hipMemcpyHostToHost,
          hipErrorInvalidMemcpyDirection);
  return {to, from, bytes, kind};
}

Copy copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset,
                      hipMemcpyKind kind) {
  const char* from = part_of_symbol(symbol, bytes, offset);
  require(to != symbol);
  require(kind != hipMemcpyHostToDevice && kind != hipMemcpyHostToHost,
          hipErrorInvalidMemcpyDirection);
  return {to, from, bytes, kind};
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return copy_bytes(to, from, bytes, kind, now());
}

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                               hipStream_t stream) {
  bool captured = false;
  if (rocm::kCapturesCopyWithStream)
    (void)quietly([&] { captured = is_capturing(*get_stream(stream)); });
  if (captured) return hipMemcpyAsync(to, from, bytes, kind, stream);
  return copy_bytes(to, from, bytes, kind, now(stream));
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  return copy_bytes(to, from, bytes, kind, later(stream));
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, Parameter<hipMemcpyHtoD, 1> from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyHostToDevice);
}

hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, Parameter<hipMemcpyHtoDAsync, 1> from,
                              size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream);
}

// This one is ordered after the work of both devices.
hipError_t hipMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return api([&] {
    const int devices[] = {get_device(to_device).ordinal, get_device(from_device).ordinal};
    const Copy copy(to, from, bytes, hipMemcpyDeviceToDevice);
    for (const int device : devices) synchronize_device(device);
    issue(copy, now(nullptr));
  });
}

hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                              size_t bytes, hipStream_t stream) {
  return api([&] {
    get_device(to_device);
    get_device(from_device);
    issue(Copy(to, from, bytes, hipMemcpyDeviceToDevice), later(stream));
  });
}

hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                             hipMemcpyKind kind) {
  return api([&] { issue_symbol_copy(copy_to_symbol(symbol, from, bytes, offset, kind), now()); });
}

hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                  hipMemcpyKind kind, hipStream_t stream) {
  return api(
      [&] { issue_symbol_copy(copy_to_symbol(symbol, from, bytes, offset, kind), later(stream)); });
}

hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                               hipMemcpyKind kind) {
  return api([&] { issue_symbol_copy(copy_from_symbol(to, symbol, bytes, offset, kind), now()); });
}

hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                    hipMemcpyKind kind, hipStream_t stream) {
  return api(
      [&] { issue_symbol_copy(copy_from_symbol(to, symbol, bytes, offset, kind), later(stream)); });
}

hipError_t hipMemcpyToArray(hipArray* to, size_t x, size_t y, const void* from, size_t bytes,
                            hipMemcpyKind kind) {
  return api([&] { issue(Copy(part_of_array(to, x, y, bytes), from, bytes, kind), now()); });
}

hipError_t hipMemcpyFromArray(void* to, hipArray_const_t from, size_t x, size_t y, size_t bytes,
                              hipMemcpyKind kind) {
  return api([&] { issue(Copy(to, part_of_array(from, x, y, bytes), bytes, kind), now()); });
}

// It has no asynchronous form for per_thread_stream.cpp to call.
hipError_t hipMemcpyFromArray_spt(void* to, hipArray_const_t from, size_t x, size_t y, size_t bytes,
                                  hipMemcpyKind kind) {
  return api([&] {
    issue(Copy(to, part_of_array(from, x, y, bytes), bytes, kind), now(hipStreamPerThread));
  });
}

hipError_t hipMemcpyHtoA(hipArray* to, size_t offset, const void* from, size_t bytes) {
  return api([&] {
    issue(Copy(part_of_row(to, offset, bytes), from, bytes, hipMemcpyHostToDevice), now());
  });
}

hipError_t hipMemcpyAtoH(void* to, hipArray* from, size_t offset, size_t bytes) {
  return api([&] {
    issue(Copy(to, part_of_row(from, offset, bytes), bytes, hipMemcpyDeviceToHost), now());
  });
}

#ifdef HIT_DECLARES_hipMemcpyAtoD
hipError_t hipMemcpyAtoD(hipDeviceptr_t to, hipArray* from, size_t offset, size_t bytes) {
  return hipMemcpyFromArray(to, from, offset, 0, bytes, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyDtoA(hipArray* to, size_t offset, hipDeviceptr_t from, size_t bytes) {
  return hipMemcpyToArray(to, offset, 0, from, bytes, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyAtoA(hipArray* to, size_t to_offset, hipArray* from, size_t from_offset,
                         size_t bytes) {
  return api([&] {
    issue(Copy(part_of_array(to, to_offset, 0, bytes), part_of_array(from, from_offset, 0, bytes),
               bytes, hipMemcpyDeviceToDevice),
          now());
  });
}

hipError_t hipMemcpyHtoAAsync(hipArray* to, size_t offset, const void* from, size_t bytes,
                              hipStream_t stream) {
  return api([&] {
    issue(Copy(part_of_row(to, offset, bytes), from, bytes, hipMemcpyHostToDevice), later(stream));
  });
}

hipError_t hipMemcpyAtoHAsync(void* to, hipArray* from, size_t offset, size_t bytes,
                              hipStream_t stream) {
  return api([&] {
    issue(Copy(to, part_of_row(from, offset, bytes), bytes, hipMemcpyDeviceToHost), later(stream));
  });
}
#endif

#ifdef HIT_DECLARES_hipMemcpyBatchAsync
// The attributes are hints, which HIP documents as having no effect. All of the copies are checked
// before any is queued.
hipError_t hipMemcpyBatchAsync(void** to, void** from, size_t* sizes, size_t count,
                               hipMemcpyAttributes* /*attributes*/, size_t* /*first_copies*/,
                               size_t /*attribute_count*/, size_t* failed, hipStream_t stream) {
  return api([&] {
    size_t unwanted = 0;
    size_t& culprit = failed != nullptr ? *failed : unwanted;
    culprit = SIZE_MAX;
    require(to != nullptr && from != nullptr && sizes != nullptr && count != 0);
    std::vector<Copy> copies;
    for (culprit = 0; culprit < count; ++culprit) {
      copies.emplace_back(to[culprit], from[culprit], sizes[culprit], hipMemcpyDefault);
    }
    culprit = SIZE_MAX;
    for (const Copy& copy : copies) issue(copy, later(stream));
  });
}
#endif
