// The #include lines that open a source file, with nothing but comments before or between them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hit {

struct LeadingInclude {
  std::string name;
  bool is_quoted;
  size_t end;  // the offset of the next line
};

// Stops at anything unusual, so the result may be shorter than the truth but never wrong.
std::vector<LeadingInclude> leading_includes(std::string_view source);

}  // namespace hit
