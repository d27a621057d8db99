// Arrays: the storage of textures and surfaces. Here they are dense, row after row.
#pragma once

#include <algorithm>

#include "runtime/handles.h"
#include "runtime/memory/allocation.h"

namespace hit::runtime {

// A hipChannelFormatDesc that has been checked.
struct TexelFormat {
  explicit TexelFormat(const hipChannelFormatDesc& description);
  size_t bytes() const { return channels * channel_bytes; }

  hipChannelFormatKind kind;
  size_t channels;
  size_t channel_bytes;
};

// From the driver-style description of a format.
hipChannelFormatDesc describe_channels(hipArray_Format format, size_t channels);
hipArray_Format array_format(const TexelFormat& format);

class Array : public Object {
 public:
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;

  // Unused sides of `extent` are 0.
  Array(int device, const hipChannelFormatDesc& description, hipExtent extent, unsigned flags);
  void close() override { release(memory); }

  size_t row_bytes() const { return size.width * format.bytes(); }

  const TexelFormat format;
  const hipExtent size;  // in texels, and 1 where unused
  AllocationPtr memory;
  hipArray header{};      // what the handle points to
  bool is_level = false;  // of a mipmap, which owns it
};

hipArray* create_array(const hipChannelFormatDesc& description, hipExtent extent, unsigned flags);

}  // namespace hit::runtime
