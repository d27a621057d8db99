#pragma once

#include "runtime/memory/allocation.h"

namespace hit::runtime {

// Takes freed memory off the account of its pool, if it came from one.
void return_to_pool(Allocation& allocation);

}  // namespace hit::runtime
