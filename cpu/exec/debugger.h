// What lets a debugger print threadIdx: see compiler/lower/coordinates.cpp.
#pragma once

#include "exec/abi.h"
#include "exec/code_object.h"

namespace hit::exec {

// True if a debugger was attached at the first launch. A row's threads then run one by one.
bool is_debugged();

// Tells the kernel's code object where the calling thread keeps its running lane.
void show_to_debugger(const Kernel& kernel, abi::Thread** running);

}  // namespace hit::exec
