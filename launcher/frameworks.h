// How to list, run and judge the cases of a test framework's programs. hit/frameworks.py has what
// planning and building need of each.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "verdict.h"

namespace hit {

using Words = std::vector<std::string>;

// Follows what a framework prints in one run, for one whose exit status doesn't tell all.
class CaseWatcher {
 public:
  virtual ~CaseWatcher() = default;
  virtual void read_line(std::string_view line) = 0;
  // `plain` is the verdict by the rules for any test.
  virtual Verdict verdict(const Verdict& plain, const Ending& ending) const = 0;
};

// The command lines that one framework's programs take. Each is made from the test's own arguments.
struct Framework {
  const char* name;
  // The two for listing may be null.
  Words (*arguments_for_listing)(const Words& own);
  // Each case's name, followed by a tab and a label for each of its labels.
  Words (*cases_in_listing)(const std::string& output);
  Words (*arguments_for_case)(const Words& own, const std::string& name);
  // May be null. An empty name stands for the whole program.
  std::unique_ptr<CaseWatcher> (*watcher_for)(const std::string& name);
};

const Framework& framework_named(const std::string& name);

}  // namespace hit
