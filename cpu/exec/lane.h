// What the executor schedules.
#pragma once

#include "exec/abi.h"
#include "exec/fiber.h"

namespace hit::exec {

class BlockRun;

// A device thread, or a gang of them. In a loop over a row, one lane stands for each thread in turn.
struct Lane : abi::Thread {
  BlockRun* run;
  Fiber* fiber;
};

// The lane that the calling thread is running, or null outside kernels.
Lane* current_lane();

}  // namespace hit::exec
