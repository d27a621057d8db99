// Tells whether the headers in a precompiled one would still be found, and still read the same.
#pragma once

#include "text.h"

namespace hit {

// Changes with each of the inputs, and with any new file that could hide one or answer a probe.
// Each file and folder is looked at once, since both sides of a source ask about the same ones.
std::string state_of_headers(const Strings& inputs, const Strings& probed,
                             const Strings& search_dirs);

// Makes the next call look afresh.
void forget_state_of_headers();

}  // namespace hit
