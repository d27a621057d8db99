// malloc and free in kernels.
#pragma once

#include <cstdint>

namespace hit::exec {

// Null once kDeviceHeapBytes are in use.
void* heap_allocate(uint64_t size);
void heap_release(void* address);

}  // namespace hit::exec
