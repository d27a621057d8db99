// The programs and files that this hipcc works with.
#pragma once

#include "files.h"

namespace hit::compiler {

// The installation that this hipcc is part of.
std::string prefix_dir();
// A program from beside hipcc's clang.
std::string llvm_tool(const char* name);

// Throws Error if it fails.
void run(const Strings& command);

}  // namespace hit::compiler
