// Other programs. Each command is printed first if HIPCC_VERBOSE is set.
#pragma once

#include "text.h"

namespace hit {

// Files to append to, in place of our own streams.
struct Redirection {
  std::string errors{};
  std::string output{};
};

// Throws std::runtime_error if the program can't start, or ends by a signal.
bool succeeds(const Strings& command, const Redirection& to = {});

// Replaces this process, or throws std::runtime_error.
[[noreturn]] void become(const Strings& command);

}  // namespace hit
