#include "frameworks.h"

#include <sstream>
#include <stdexcept>
#include <string_view>

#include "googletest.h"

namespace hit {
namespace {

// tests/common/catch2/main.cpp is the other end of these three.
Words catch2_listing(const Words& /*own*/) { return {"--hit-list-cases"}; }

Words catch2_cases(const std::string& output) {
  constexpr std::string_view kMark = "hit-case: ";
  Words names;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.compare(0, kMark.size(), kMark) == 0) names.push_back(line.substr(kMark.size()));
  }
  return names;
}

Words catch2_case(const Words& own, const std::string& name) {
  Words words = {"--hit-case", name};
  words.insert(words.end(), own.begin(), own.end());
  return words;
}

constexpr Framework kCatch2 = {"catch2", catch2_listing, catch2_cases, catch2_case, nullptr};

}  // namespace

const Framework& framework_named(const std::string& name) {
  for (const Framework* framework : {&kCatch2, &kGoogleTest}) {
    if (name == framework->name) return *framework;
  }
  throw std::invalid_argument("unknown framework " + name);
}

}  // namespace hit
