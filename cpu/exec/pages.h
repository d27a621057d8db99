// Zeroed pages that cost nothing until they are touched.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hit::exec {

// Ends the process if there are none.
char* reserve_pages(size_t bytes);
// Makes them fresh again, at the same addresses.
void discard_pages(void* start, size_t bytes);

inline bool lies_in(const void* address, const void* start, size_t bytes) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start) < bytes;
}

}  // namespace hit::exec
