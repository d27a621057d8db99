#include "googletest.h"

#include <algorithm>
#include <optional>
#include <sstream>
#include <utility>

namespace hit {
namespace googletest {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr size_t kLongestMessage = 300;

// What follows `mark`. It need not start the line, which the test may have left unfinished.
std::optional<std::string_view> after(std::string_view mark, std::string_view line) {
  const size_t at = line.find(mark);
  return at == npos ? std::nullopt : std::optional(line.substr(at + mark.size()));
}

// The plain listing can't be told from what a main() prints before it.
Words arguments_for_listing(const Words& own) {
  Words words = own;
  words.insert(words.end(), {"--gtest_list_tests", "--gtest_output=xml:/dev/stdout"});
  return words;
}

// GoogleTest writes only white space by its number. That becomes a filter's wildcard.
char character_for(std::string_view entity) {
  constexpr std::pair<std::string_view, char> kEntities[] = {
      {"&lt", '<'}, {"&gt", '>'}, {"&amp", '&'}, {"&apos", '\''}, {"&quot", '"'}};
  for (const auto& [name, character] : kEntities) {
    if (name == entity) return character;
  }
  return '?';
}

std::string attribute_at(std::string_view text) {
  std::string value;
  text = text.substr(0, text.find('"'));
  while (!text.empty()) {
    const size_t length = text[0] == '&' ? std::min(text.find(';'), text.size() - 1) : 0;
    value += length ? character_for(text.substr(0, length)) : text[0];
    text.remove_prefix(length + 1);
  }
  return value;
}

Words cases_in_listing(const std::string& output) {
  Words names;
  std::string suite;
  std::istringstream lines(output.substr(std::min(output.rfind("<testsuites "), output.size())));
  for (std::string line; std::getline(lines, line);) {
    if (const auto rest = after("<testsuite name=\"", line)) suite = attribute_at(*rest);
    if (const auto rest = after("<testcase name=\"", line)) {
      names.push_back(suite + "." + attribute_at(*rest));
    }
  }
  return names;
}

// The last filter counts; the test's own has had its say in the listing.
Words arguments_for_case(const Words& own, const std::string& name) {
  std::string filter = name;
  const auto is_special = [](char c) { return c == '-' || c == ':' || c == '*'; };
  std::replace_if(filter.begin(), filter.end(), is_special, '?');
  Words words = own;
  words.push_back("--gtest_filter=" + filter);
  return words;
}

// A program exits with 0 when its case was skipped, disabled, never run or cut short, and with
// whatever its main() likes when the case failed.
class Watcher : public CaseWatcher {
 public:
  explicit Watcher(std::string name) : name_(std::move(name)) {}

  void read_line(std::string_view line) override {
    if (read_banner(line)) {
      message_ = nullptr;
    } else if (is_heading(line, ": Failure")) {
      message_ = failure_.empty() ? &failure_.assign(line).append(":") : nullptr;
    } else if (is_heading(line, ": Skipped")) {
      message_ = skip_ ? nullptr : &skip_.emplace();
    } else if (message_ && message_->size() < kLongestMessage) {
      message_->append(message_->empty() ? "" : " ").append(line.substr(0, kLongestMessage));
      // A skip's reason is one line, which a global environment prints twice.
      if (message_ != &failure_) message_ = nullptr;
    }
  }

  Verdict verdict(const Verdict& plain, const Ending& ending) const override {
    if (ending.kind == Ending::Kind::timed_out) return plain;
    const bool has_exited = ending.kind == Ending::Kind::exited;
    if (!failure_.empty()) {
      const char* joint = has_exited && ending.code == 1 ? ": " : ", after: ";
      return {Status::failed, describe(ending) + joint + failure_};
    }
    if (!has_exited || ending.code != 0 || has_failed_) return plain;
    if (!passed_any_) return {Status::failed, "exit status 0 before GoogleTest's summary"};
    if (is_ok_) return plain;
    // After a skip in a global environment, the summary counts cases that never ran as passed.
    if (skip_) return {Status::skipped, skip_->empty() ? "no reason given" : *skip_};
    if (*passed_any_ && !names_cases_) return plain;  // As under --gtest_brief.
    if (has_disabled_) return {Status::skipped, "its name has DISABLED_"};
    return {Status::failed, "GoogleTest ran no test" + (name_.empty() ? "" : " named " + name_)};
  }

 private:
  // As in "file:12: Failure" and "unknown file: Failure".
  static bool is_heading(std::string_view line, std::string_view end) {
    if (line.size() <= end.size() || line.substr(line.size() - end.size()) != end) return false;
    line.remove_suffix(end.size());
    const size_t colon = line.find_last_not_of("0123456789");
    return after("unknown file", line) == "" || (colon < line.size() - 1 && line[colon] == ':');
  }

  bool read_banner(std::string_view line) {
    if (const auto rest = after("[       OK ] ", line)) {
      is_ok_ |= names_our_case(*rest);
    } else if (const auto count = after("[  PASSED  ] ", line)) {
      passed_any_ = count->substr(0, 2) != "0 ";
    } else if (after("[ RUN      ] ", line)) {
      names_cases_ = true;
      passed_any_.reset();
    } else if (after("[  FAILED  ] ", line)) {
      has_failed_ = true;
    } else if (after("YOU HAVE ", line) && after(" DISABLED TEST", line)) {
      has_disabled_ = true;
    } else {
      return after("[  SKIPPED ] ", line) || after("[----------] ", line) ||
             after("[==========] ", line);
    }
    return true;
  }

  bool names_our_case(std::string_view text) const {
    const auto fits = [](char ours, char theirs) { return ours == theirs || ours == '?'; };
    if (text.size() < name_.size()) return false;
    const bool ends_there = text.size() == name_.size() || text[name_.size()] == ' ';
    return name_.empty() ||
           (ends_there && std::equal(name_.begin(), name_.end(), text.begin(), fits));
  }

  std::string name_;
  std::string failure_;
  std::optional<std::string> skip_;
  std::string* message_ = nullptr;  // The one that the next line continues.
  std::optional<bool> passed_any_;  // It has a value once the summary has come.
  bool is_ok_ = false, has_failed_ = false, has_disabled_ = false, names_cases_ = false;
};

std::unique_ptr<CaseWatcher> watcher_for(const std::string& name) {
  return std::make_unique<Watcher>(name);
}

}  // namespace
}  // namespace googletest

const Framework kGoogleTest = {"googletest", googletest::arguments_for_listing,
                               googletest::cases_in_listing, googletest::arguments_for_case,
                               googletest::watcher_for};

}  // namespace hit
