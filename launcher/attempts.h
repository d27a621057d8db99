// Runs a step's command in the cheapest way that shows all that it uses.
#pragma once

#include "step.h"

namespace hit {

bool can_trace();

// Returns the wait status, and on success leaves the step's record. It needs a process of its own,
// since it waits for any child and changes the environment.
int run_and_record(const Step& step, const std::string& scratch);

}  // namespace hit
