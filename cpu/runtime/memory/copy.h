// Every copy, from one byte to a box in a 3D array, is one checked operation.
#pragma once

#include <array>

#include "runtime/memory/allocation.h"
#include "runtime/streams/operation.h"

namespace hit::runtime {

// One end of a copy as the caller names it: pitched memory or an array, and a position in it.
struct Place {
  const void* pointer = nullptr;
  size_t pitch = 0;
  size_t rows = 0;  // in a slice; 0 for as many as the copy needs
  hipArray_const_t array = nullptr;
  hipPos position{};  // x counts bytes
};

inline Place in_memory(const void* pointer, size_t pitch) { return {pointer, pitch}; }
inline Place in_array(hipArray_const_t array, size_t x, size_t y) {
  require(array != nullptr, hipErrorInvalidHandle);
  return {nullptr, 0, 0, array, {x, y, 0}};
}

// Rows of bytes at their final addresses.
struct Box {
  char* start = nullptr;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
  AllocationPtr owner;  // null for pageable host memory

  char* row(size_t y, size_t z) const { return start + y * row_pitch + z * slice_pitch; }
  bool is_on_device() const { return owner && !owner->is_host() && !owner->is_managed(); }
  // From the first byte of a box of this size to its last.
  size_t span(const hipExtent& size) const;
};

inline bool is_empty(const hipExtent& size) {
  return size.width == 0 || size.height == 0 || size.depth == 0;
}

// Rows that lie end to end at this pitch become one.
inline hipExtent with_rows_joined(const hipExtent& size, size_t pitch) {
  return pitch == size.width ? hipExtent{size.width * size.height, 1, size.depth} : size;
}

template <typename Visit>
void for_each_row(const hipExtent& size, Visit visit) {
  for (size_t z = 0; z < size.depth; ++z) {
    for (size_t y = 0; y < size.height; ++y) visit(y, z, size.width);
  }
}

class Copy : public Job {
 public:
  // The width of `size` counts bytes.
  Copy(const Place& to, const Place& from, const hipExtent& size, hipMemcpyKind kind);
  Copy(void* to, const void* from, size_t bytes, hipMemcpyKind kind)
      : Copy(in_memory(to, bytes), in_memory(from, bytes), {bytes, 1, 1}, kind) {}
  explicit Copy(const hipMemcpy3DParms& parameters);

  hipGraphNodeType type() const override { return hipGraphNodeTypeMemcpy; }
  void run() const override;
  bool may_outlast_call() const override {
    return to_.is_on_device() && from_.is_on_device() && to_.owner->device == from_.owner->device;
  }

  bool touches_pageable_memory() const { return !is_empty(size_) && (!to_.owner || !from_.owner); }
  // Whose memory it writes and reads, or kNoDevice.
  std::array<int, 2> devices() const;
  const hipMemcpy3DParms& parameters() const { return parameters_; }

 private:
  Box to_, from_;
  hipExtent size_;
  hipMemcpy3DParms parameters_{};
};

// Takes the names of one direction for the same. Fails with hipErrorInvalidMemcpyDirection.
hipMemcpyKind plain_direction(hipMemcpyKind kind);

// Copies to and from part of a __device__ variable of the current device.
Copy copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                    hipMemcpyKind kind);
Copy copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset,
                      hipMemcpyKind kind);

Copy driver_copy(const HIP_MEMCPY3D& parameters);

// When a copy or a fill is done: in which stream's order, and whether the call waits for it.
struct When {
  hipStream_t stream;
  bool waits;
  bool stops_for_captures = false;  // of other streams too
};
inline When now() { return {nullptr, true, true}; }
inline When now(hipStream_t stream) { return {stream, true}; }
inline When later(hipStream_t stream) { return {stream, false}; }

// The stream, unless a capture forbids the call.
std::shared_ptr<Stream> stream_for(When when);

void issue(const Copy& copy, When when);

}  // namespace hit::runtime
