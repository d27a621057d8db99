// How to list and run the cases of a test framework's programs. hit/frameworks.py has what
// planning and building need of each.
#pragma once

#include <string>
#include <vector>

namespace hit {

// The command lines that one framework's programs take.
struct Framework {
  const char* name;
  const char* word_for_listing;
  std::vector<std::string> (*cases_in_listing)(const std::string& output);
  // These come before the test's own arguments.
  std::vector<std::string> (*words_for_case)(const std::string& name);
};

const Framework& framework_named(const std::string& name);

}  // namespace hit
