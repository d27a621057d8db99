// Compares a test's standard output with a file, or rewrites that file.
#pragma once

#include <string>
#include <string_view>

#include "verdict.h"

namespace hit {

// The output of one run of a test, to be held against a file.
class ExpectedStdout {
 public:
  static constexpr size_t kMostBytes = 16 << 20;

  explicit ExpectedStdout(std::string path) : path_(std::move(path)) {}

  void append(std::string_view bytes);

  // These are for a test that has passed in every other way. A diff is added to `log`.
  Verdict compare(std::string& log) const;
  // `claims` is a folder of this run, in which tests that share a file take turns.
  Verdict bless(const std::string& claims, std::string& log) const;

 private:
  std::string path_;
  std::string actual_;
};

}  // namespace hit
