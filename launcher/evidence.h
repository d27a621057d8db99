// Reads all of a test's output, in bounded memory, for what bears on its verdict.
#pragma once

#include <regex.h>

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hit {

// Each text is a line of output without its colour codes, or empty.
struct Evidence {
  bool says_passed = false;
  std::string loader_error;
  std::string sanitizer_report;
  std::string first_error;
  std::string last_line;
  std::vector<std::string> unmatched_patterns;
};

class EvidenceReader {
 public:
  // `patterns` are POSIX extended regular expressions that must match in this order.
  explicit EvidenceReader(const std::vector<std::string>& patterns = {});

  void read(std::string_view bytes);
  Evidence finish();

 private:
  struct Pattern {
    std::string source;
    std::shared_ptr<regex_t> compiled;
  };
  enum class Escape { none, begun, parameters };

  bool skips_as_colour(char byte);
  void examine_line(bool is_complete);
  void match_patterns(bool is_complete);

  Evidence evidence_;
  std::deque<Pattern> patterns_;
  std::string line_;
  bool is_continued_ = false;             // `line_` starts with the overlap from an earlier piece.
  size_t matched_up_to_ = 0;              // Where in `line_` the last pattern's match ended.
  size_t colour_at_ = std::string::npos;  // Where in `line_` the last colour code stood.
  std::vector<size_t> coloured_starts_;   // Where a colour code stood before a possible PASSED.
  Escape escape_ = Escape::none;
};

}  // namespace hit
