// Chooses the gangs for a launch, and tells their threads apart for reports.
#pragma once

#include "exec/grid.h"
#include "exec/lane.h"

namespace hit::exec {

inline abi::Gang& gang_of(const Lane& lane) { return *static_cast<abi::Gang*>(lane.frame); }

// The kernel's record, or the one that runs it by whole waves if the launch allows that.
const abi::KernelRecord& form_for(const Launch& launch);

// The lane's own place, or that of its gang's first active thread.
abi::Place place_of(const Lane& lane);

// Leaves active only the thread whose access has faulted. The address is null if none is known.
void single_out_faulting_thread(abi::Gang& gang, const void* address);

}  // namespace hit::exec
