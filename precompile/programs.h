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

// Has glibc's malloc take huge pages in the programs that we start, which spares clang a third of
// its page faults. The user's own tunables win.
void start_programs_with_huge_pages();

// Replaces this process, or throws std::runtime_error.
[[noreturn]] void become(const Strings& command);

}  // namespace hit
