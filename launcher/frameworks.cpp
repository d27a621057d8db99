#include "frameworks.h"

#include <sstream>
#include <stdexcept>
#include <string_view>

namespace hit {
namespace {

// tests/common/catch2/main.cpp is the other end of these two.
std::vector<std::string> catch2_cases(const std::string& output) {
  constexpr std::string_view kMark = "hit-case: ";
  std::vector<std::string> names;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.compare(0, kMark.size(), kMark) == 0) names.push_back(line.substr(kMark.size()));
  }
  return names;
}

std::vector<std::string> catch2_words(const std::string& name) { return {"--hit-case", name}; }

constexpr Framework kFrameworks[] = {
    {"catch2", "--hit-list-cases", catch2_cases, catch2_words},
};

}  // namespace

const Framework& framework_named(const std::string& name) {
  for (const Framework& framework : kFrameworks) {
    if (name == framework.name) return framework;
  }
  throw std::invalid_argument("unknown framework " + name);
}

}  // namespace hit
