#include "runtime/memory/copy.h"

#include <algorithm>
#include <cstring>

#include "runtime/graphs/capture.h"
#include "runtime/memory/virtual_memory.h"
#include "runtime/textures/array.h"

namespace hit::runtime {
namespace {

// The place as pitched memory.
Place flatten(Place place, const hipExtent& size) {
  const hipPos& at = place.position;
  if (place.array == nullptr) {
    require(sum(at.x, size.width) <= place.pitch, hipErrorInvalidPitchValue);
    if (place.rows == 0 || (at.z == 0 && size.depth <= 1)) place.rows = sum(at.y, size.height);
  } else {
    require(place.pointer == nullptr);
    const auto array = get<Array>(place.array);
    place = {array->memory->start, array->row_bytes(), array->size.height, nullptr, at};
    require(sum(at.x, size.width) <= place.pitch && sum(at.z, size.depth) <= array->size.depth);
  }
  require(sum(at.y, size.height) <= place.rows);
  return place;
}

// ROCm goes by the addresses, whatever direction the caller names, and so do we. `on_device` only
// helps to refuse a freed pointer that would otherwise be taken for pageable memory.
Box locate(const Place& named, const hipExtent& size, bool on_device) {
  const Place place = flatten(named, size);
  if (is_empty(size)) return {};
  require(place.pointer != nullptr);

  Box box{nullptr, place.pitch, product(place.pitch, place.rows), find_allocation(place.pointer)};
  const hipPos& at = place.position;
  const size_t offset =
      sum(at.x, sum(product(at.y, box.row_pitch), product(at.z, box.slice_pitch)));
  const size_t reach = sum(offset, box.span(size));
  if (box.owner && !box.owner->holds(place.pointer, reach)) {
    require(box.owner->kind == Allocation::Kind::kRegistered);  // only partly: still host memory
    box.owner = nullptr;
  }
  require(box.owner || (reach <= PTRDIFF_MAX && (!on_device || is_mapped(place.pointer))));
  require(box.owner || !is_reserved(place.pointer));
  box.start = static_cast<char*>(const_cast<void*>(place.pointer)) + offset;
  return box;
}

size_t texel_bytes(hipArray_const_t array) {
  return array == nullptr ? 1 : get<Array>(array)->format.bytes();
}

// In hipMemcpy3DParms, x and the width count texels wherever an array takes part.
size_t width_unit(hipArray_const_t to, hipArray_const_t from) {
  require(to == nullptr || from == nullptr || texel_bytes(to) == texel_bytes(from));
  return texel_bytes(to != nullptr ? to : from);
}

Place place_of(hipArray_const_t array, const hipPitchedPtr& pitched, const hipPos& at,
               size_t width) {
  // Otherwise it is the pitch that is wrong.
  if (array == nullptr && pitched.xsize <= pitched.pitch)
    require(sum(at.x, width) <= pitched.pitch);
  const hipPos in_bytes{product(at.x, texel_bytes(array)), at.y, at.z};
  return {pitched.ptr, pitched.pitch, pitched.ysize, array, in_bytes};
}

void describe(const Place& place, const hipExtent& size, hipArray_t& array, hipPitchedPtr& pitched,
              hipPos& at) {
  array = const_cast<hipArray_t>(place.array);
  pitched = {const_cast<void*>(place.pointer), place.pitch, size.width,
             place.rows != 0 ? place.rows : size.height};
  at = {place.position.x / texel_bytes(place.array), place.position.y, place.position.z};
}

}  // namespace

hipMemcpyKind plain_direction(hipMemcpyKind kind) {
  if (static_cast<unsigned>(kind) == rocm::kCopyWithoutComputeUnits) return hipMemcpyDeviceToDevice;
  require(static_cast<unsigned>(kind) <= hipMemcpyDefault, hipErrorInvalidMemcpyDirection);
  return kind;
}

size_t Box::span(const hipExtent& size) const {
  return sum(size.width,
             sum(product(size.height - 1, row_pitch), product(size.depth - 1, slice_pitch)));
}

Copy::Copy(const Place& to, const Place& from, const hipExtent& size, hipMemcpyKind kind)
    : size_(size) {
  const hipMemcpyKind way = plain_direction(kind);
  to_ = locate(to, size, way == hipMemcpyHostToDevice || way == hipMemcpyDeviceToDevice);
  from_ = locate(from, size, way == hipMemcpyDeviceToHost || way == hipMemcpyDeviceToDevice);

  hipMemcpy3DParms& p = parameters_;
  describe(to, size, p.dstArray, p.dstPtr, p.dstPos);
  describe(from, size, p.srcArray, p.srcPtr, p.srcPos);
  p.extent = {size.width / texel_bytes(to.array ? to.array : from.array), size.height, size.depth};
  p.kind = kind;
}

Copy::Copy(const hipMemcpy3DParms& p)
    : Copy(place_of(p.dstArray, p.dstPtr, p.dstPos, p.extent.width),
           place_of(p.srcArray, p.srcPtr, p.srcPos, p.extent.width),
           {product(p.extent.width, width_unit(p.dstArray, p.srcArray)), p.extent.height,
            p.extent.depth},
           p.kind) {
  parameters_ = p;
}

std::array<int, 2> Copy::devices() const {
  const auto of = [](const Box& box) { return box.is_on_device() ? box.owner->device : kNoDevice; };
  return {of(to_), of(from_)};
}

void Copy::run() const {
  if (is_empty(size_)) return;
  if (check::enabled() != 0) {
    for_each_row(size_, [&](size_t y, size_t z, size_t bytes) {
      check::copied(call, to_.row(y, z), from_.row(y, z), bytes);
    });
  }
  // No pitch is less than the width, so the larger one equals it only if both do.
  const hipExtent joined = with_rows_joined(size_, std::max(to_.row_pitch, from_.row_pitch));
  for_each_row(joined, [&](size_t y, size_t z, size_t bytes) {
    std::memmove(to_.row(y, z), from_.row(y, z), bytes);
  });
}

std::shared_ptr<Stream> stream_for(When when) {
  if (when.stops_for_captures) refuse_synchronous_copy();
  return get_stream(when.stream);
}

// HIP documents a copy of pageable memory as synchronous, even from the Async functions.
void issue(const Copy& copy, When when) {
  const auto stream = stream_for(when);
  // In a null stream, a copy is ordered as if it were in that of each device that it touches.
  std::vector<std::shared_ptr<Stream>> others;
  for (const int device : copy.devices()) {
    if (stream->kind != Stream::Kind::kNull || device == kNoDevice || device == stream->device) {
      continue;
    }
    others.push_back(null_stream(device));
    others.back()->enqueue(nullptr);
    stream->enqueue(nullptr, {others.back()->end()});
  }
  if (when.waits || (copy.touches_pageable_memory() && !is_capturing(*stream))) {
    run_now(*stream, copy);
  } else {
    submit(*stream, std::make_shared<Copy>(copy));
  }
  for (const auto& other : others) other->enqueue(nullptr, {stream->end()});
}

}  // namespace hit::runtime
