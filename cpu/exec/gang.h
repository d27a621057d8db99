// Tells the threads of a gang apart, for reports.
#pragma once

#include "exec/lane.h"

namespace hit::exec {

inline abi::Gang& gang_of(const Lane& lane) { return *static_cast<abi::Gang*>(lane.frame); }

// The lane's own place, or that of its gang's first active thread.
abi::Place place_of(const Lane& lane);

// Leaves active only the thread whose access has faulted. The address is null if none is known.
void single_out_faulting_thread(abi::Gang& gang, const void* address);

}  // namespace hit::exec
