// --hit-sanitize=memory: a kernel may touch only what a GPU would let it, to the byte.
#pragma once

#include "exec/abi.h"

namespace hit::exec {

// Ends the process with a report if the access is bad. See abi::Host.
void check_bounds(const abi::Access* access, const char* address, uint64_t size, const char* object,
                  uint64_t object_size);

}  // namespace hit::exec
