// The memory that kernels may touch, which --hit-sanitize=memory checks every access against.
#pragma once

#include <cstddef>
#include <optional>

namespace hit::exec {

// True under the memory sanitizer. The allocator should then leave
// kRedZoneBytes unused after each allocation, and not hand out a freed address again.
bool checking_memory();
inline constexpr size_t kRedZoneBytes = 4096;

// For device, pinned, managed and registered memory, with the size that the program asked for.
void note_allocated(const void* start, size_t size);
void note_freed(const void* start);

struct Allocation {
  const char* start;
  size_t size;
  bool freed;
};

// The allocation that holds the address, else the nearest one.
std::optional<Allocation> allocation_near(const void* address);

// True if the bytes lie within one allocation that hasn't been freed.
bool is_allocated(const void* address, size_t size);

}  // namespace hit::exec
