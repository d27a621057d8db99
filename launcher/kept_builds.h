// Keeps what steps made in the user's cache, for other build folders and other checkouts. An entry
// holds a step's record too, and is taken only if all of that is true where it is wanted.
#pragma once

#include "record.h"
#include "step.h"

namespace hit {

// `facts` must be all that the step used. A step that doesn't suit is passed over.
void keep(const Step& step, const std::vector<Fact>& facts);

// Leaves the output and the record as if the step had run. Returns whether it could.
bool restore(const Step& step);

}  // namespace hit
