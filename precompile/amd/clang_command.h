// hipcc starts several programs to spell out one clang command. The command depends on the kinds of
// the files but not on their names, so it is learnt once for a set of flags.
#pragma once

#include "files.h"

namespace hit {

// What this call of hipcc would run. Empty if only hipcc itself can tell, or it does more.
Strings clang_command(const Strings& hipcc, Scratch& scratch);

bool is_hip_source(const std::string& word);

}  // namespace hit
