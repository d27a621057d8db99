// Keeps AMD's runtime out of a link. With both, each call would go to whichever came first.
#pragma once

#include "compiler/system.h"

namespace hit::compiler {

// Throws Error if one of these files is AMD's runtime, or is a library that loads it.
void refuse_other_runtime(const Strings& libraries);

}  // namespace hit::compiler
