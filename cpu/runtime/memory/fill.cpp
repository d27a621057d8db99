#include "runtime/memory/fill.h"

#include <algorithm>
#include <cstring>

#include "runtime/graphs/capture.h"

namespace hit::runtime {
namespace {

// Doubling what is there gives memcpy's speed for any element size.
void fill_row(char* row, size_t bytes, uint32_t value, size_t element_bytes) {
  constexpr size_t kCachedBytes = 16 << 10;
  if (element_bytes == 1) {
    std::memset(row, static_cast<int>(value), bytes);
    return;
  }
  const auto half = static_cast<uint16_t>(value);
  std::memcpy(row, element_bytes == 2 ? static_cast<const void*>(&half) : &value, element_bytes);
  for (size_t done = element_bytes; done < bytes;) {
    const size_t step = std::min({done, bytes - done, kCachedBytes});
    std::memcpy(row + done, row, step);
    done += step;
  }
}

hipError_t issue_fill(void* start, size_t pitch, size_t rows, unsigned element_bytes, int value,
                      const hipExtent& size, When when) {
  return api([&] {
    hipMemsetParams parameters{};
    parameters.dst = start;
    parameters.pitch = pitch;
    parameters.elementSize = element_bytes;
    parameters.value = value;
    parameters.width = size.width;
    parameters.height = size.height;
    const auto fill = std::make_shared<Fill>(parameters, size.depth, rows);
    const auto stream = stream_for(when);
    if (!when.waits) return submit(*stream, fill);
    // Behind other work, it must not hold up the host, which that work may be waiting for.
    const bool is_put_off = rocm::kFillOfDeviceMemoryReturnsAtOnce && fill->may_outlast_call() &&
                            !stream->is_clear() && !is_capturing(*stream);
    is_put_off ? submit(*stream, fill) : run_now(*stream, *fill);
  });
}

hipError_t fill_line(void* start, unsigned element_bytes, int value, size_t count, When when) {
  return issue_fill(start, 0, 0, element_bytes, value, {count, 1, 1}, when);
}

}  // namespace

Fill::Fill(const hipMemsetParams& parameters, size_t depth, size_t rows)
    : parameters(parameters),
      size_{product(parameters.width, parameters.elementSize), parameters.height, depth} {
  const size_t element = parameters.elementSize;
  require(element == 1 || element == 2 || element == 4);
  if (is_empty(size_)) return;
  require(reinterpret_cast<uintptr_t>(parameters.dst) % element == 0);
  require((size_.height == 1 && depth == 1) || size_.width <= parameters.pitch);
  require(depth == 1 || size_.height <= rows);
  box_ = {
      static_cast<char*>(parameters.dst), parameters.pitch, product(parameters.pitch, rows), {}};
  box_.owner = get_allocation(box_.start, box_.span(size_));
}

void Fill::run() const {
  if (is_empty(size_)) return;
  if (check::enabled() != 0) {
    for_each_row(size_, [&](size_t y, size_t z, size_t bytes) {
      check::filled(call, box_.row(y, z), bytes);
    });
  }
  for_each_row(with_rows_joined(size_, box_.row_pitch), [&](size_t y, size_t z, size_t bytes) {
    fill_row(box_.row(y, z), bytes, parameters.value, parameters.elementSize);
  });
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipMemset(void* start, int value, size_t bytes) {
  return fill_line(start, 1, value, bytes, now());
}

hipError_t hipMemsetAsync(void* start, int value, size_t bytes, hipStream_t stream) {
  return fill_line(start, 1, value, bytes, later(stream));
}

hipError_t hipMemsetD8(hipDeviceptr_t start, unsigned char value, size_t count) {
  return fill_line(start, 1, value, count, now());
}

hipError_t hipMemsetD8Async(hipDeviceptr_t start, unsigned char value, size_t count,
                            hipStream_t stream) {
  return fill_line(start, 1, value, count, later(stream));
}

hipError_t hipMemsetD16(hipDeviceptr_t start, unsigned short value, size_t count) {
  return fill_line(start, 2, value, count, now());
}

hipError_t hipMemsetD16Async(hipDeviceptr_t start, unsigned short value, size_t count,
                             hipStream_t stream) {
  return fill_line(start, 2, value, count, later(stream));
}

hipError_t hipMemsetD32(hipDeviceptr_t start, int value, size_t count) {
  return fill_line(start, 4, value, count, now());
}

hipError_t hipMemsetD32Async(hipDeviceptr_t start, int value, size_t count, hipStream_t stream) {
  return fill_line(start, 4, value, count, later(stream));
}

hipError_t hipMemset2D(void* start, size_t pitch, int value, size_t width, size_t height) {
  return hipMemset3D({start, pitch, width, height}, value, {width, height, 1});
}

hipError_t hipMemset2DAsync(void* start, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream) {
  return hipMemset3DAsync({start, pitch, width, height}, value, {width, height, 1}, stream);
}

#ifdef HIT_DECLARES_hipMemsetD2D8
hipError_t hipMemsetD2D8(hipDeviceptr_t start, size_t pitch, unsigned char value, size_t width,
                         size_t height) {
  return issue_fill(start, pitch, height, 1, value, {width, height, 1}, now());
}

hipError_t hipMemsetD2D8Async(hipDeviceptr_t start, size_t pitch, unsigned char value, size_t width,
                              size_t height, hipStream_t stream) {
  return issue_fill(start, pitch, height, 1, value, {width, height, 1}, later(stream));
}

hipError_t hipMemsetD2D16(hipDeviceptr_t start, size_t pitch, unsigned short value, size_t width,
                          size_t height) {
  return issue_fill(start, pitch, height, 2, value, {width, height, 1}, now());
}

hipError_t hipMemsetD2D16Async(hipDeviceptr_t start, size_t pitch, unsigned short value,
                               size_t width, size_t height, hipStream_t stream) {
  return issue_fill(start, pitch, height, 2, value, {width, height, 1}, later(stream));
}

hipError_t hipMemsetD2D32(hipDeviceptr_t start, size_t pitch, unsigned value, size_t width,
                          size_t height) {
  return issue_fill(start, pitch, height, 4, value, {width, height, 1}, now());
}

hipError_t hipMemsetD2D32Async(hipDeviceptr_t start, size_t pitch, unsigned value, size_t width,
                               size_t height, hipStream_t stream) {
  return issue_fill(start, pitch, height, 4, value, {width, height, 1}, later(stream));
}
#endif

hipError_t hipMemset3D(hipPitchedPtr memory, int value, hipExtent size) {
  return issue_fill(memory.ptr, memory.pitch, memory.ysize, 1, value, size, now());
}

hipError_t hipMemset3DAsync(hipPitchedPtr memory, int value, hipExtent size, hipStream_t stream) {
  return issue_fill(memory.ptr, memory.pitch, memory.ysize, 1, value, size, later(stream));
}
