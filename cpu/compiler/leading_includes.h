// The #include lines that open a source file, with nothing but comments before or between them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace hit::compiler {

struct LeadingInclude {
  std::string name;
  bool is_quoted;
  size_t end;  // the offset of the next line
};

// Stops at anything unusual, so the result may be shorter than the truth but never wrong.
std::vector<LeadingInclude> leading_includes(llvm::StringRef source);

}  // namespace hit::compiler
