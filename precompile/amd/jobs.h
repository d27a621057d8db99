// Clang's driver compiles a HIP source once for the host and once for each architecture, and each
// of these jobs needs a precompiled header of its own. So we ask for the jobs, and run them.
#pragma once

#include "files.h"

namespace hit {

// Does what the command would, with the same output. Prints nothing if it returns false.
bool run_with_precompiled_headers(const Strings& clang, Scratch& scratch);

}  // namespace hit
