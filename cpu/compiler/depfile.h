// Make rules that list the files a compilation read.
#pragma once

#include "compiler/system.h"

namespace hit::compiler {

std::string quote_for_make(llvm::StringRef path);

// The targets are already quoted. Repeated prerequisites are listed once.
std::string make_rule(const Strings& targets, const Strings& prerequisites);

}  // namespace hit::compiler
