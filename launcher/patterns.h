// Finds regular expressions, one after another, in a test's output.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace hit {

// The patterns that output must hold, in order. hit/scan/patterns.py compiles them.
class Patterns {
 public:
  explicit Patterns(std::vector<std::string> compiled);
  ~Patterns();

  // Matching waits until the test has ended, unless the test prints more than is worth keeping.
  void add(char byte) {
    if (!search_) return;
    backlog_ += byte;
    if (backlog_.size() == kLongestBacklog) match_backlog(false);
  }

  // The time for which add() has kept the test waiting, and which is not the test's own.
  const double& seconds() const { return seconds_; }

  // Why the output falls short; empty if it doesn't.
  std::string finish();

 private:
  class Search;
  static constexpr size_t kLongestBacklog = 8 << 20;

  void match_backlog(bool is_last);
  void take(int character);
  void start_next_search();

  std::vector<std::string> compiled_;
  size_t matched_ = 0;
  std::unique_ptr<Search> search_;  // Null once every pattern has matched.
  std::string backlog_;
  int previous_ = 0;
  bool is_after_return_ = false;
  bool is_empty_ = true;
  double seconds_ = 0;
};

}  // namespace hit
