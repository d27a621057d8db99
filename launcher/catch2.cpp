#include "catch2.h"

#include <optional>
#include <sstream>
#include <string_view>

namespace hit {
namespace catch2 {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr size_t kLongestMessage = 300;

Words arguments_for_listing(const Words& /*own*/) { return {"--hit-list-cases"}; }

Words cases_in_listing(const std::string& output) {
  constexpr std::string_view kMark = "hit-case: ";
  Words names;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.compare(0, kMark.size(), kMark) == 0) names.push_back(line.substr(kMark.size()));
  }
  return names;
}

Words arguments_for_case(const Words& own, const std::string& name) {
  Words words = {"--hit-case", name};
  words.insert(words.end(), own.begin(), own.end());
  return words;
}

// No more is escaped than must be, since hip-tests looks the word up in its list as it is given.
Words filter_for_case(const Words& own, const std::string& name) {
  std::string filter;
  for (const char c : name) {
    const std::string_view special = filter.empty() ? ",[]\\\"~-" : ",[]\\\"";
    if (special.find(c) != npos) filter += '\\';
    filter += c;
  }
  Words words = {filter};
  words.insert(words.end(), own.begin(), own.end());
  return words;
}

// A program exits with 0 when its case was skipped, disabled, never found or cut short.
class Watcher : public CaseWatcher {
 public:
  void read_line(std::string_view line) override {
    const auto has = [&](std::string_view mark) { return line.find(mark) != npos; };
    // Catch2 ends a message with an empty line, which we never see, and then with a rule.
    const bool is_rule = line.find_first_not_of(" =-.") == npos;
    const bool is_summary = has("All tests passed (") || has("test cases: ");
    if (message_ && !is_summary && !is_rule && !has("HIP_SKIP_THIS_TEST") &&
        message_->size() < kLongestMessage) {
      line.remove_prefix(line.find_first_not_of(' '));
      message_->append(message_->empty() ? "" : " ").append(line.substr(0, kLongestMessage));
      return;
    }
    message_ = nullptr;
    if (has(": FAILED:")) {
      if (failure_.empty()) message_ = &failure_.assign(line.substr(line.rfind('/') + 1));
    } else if (has(": SKIPPED:")) {
      message_ = &skip_.emplace();
    } else if (const size_t at = line.find(kReason); at != npos) {
      reason_ = line.substr(at + kReason.size(), kLongestMessage);
    } else if (has("HIP_SKIP_THIS_TEST")) {
      skip_ = reason_;
    } else if (is_summary) {
      has_summary_ = true;
      // A failure that the summary doesn't count is a child's.
      has_failed_ |= has(" failed") ? !has(" failed as expected") : !failure_.empty();
    }
    has_started_ |= has("Filters: ");
  }

  Verdict verdict(const Verdict& plain, const Ending& ending) const override {
    if (ending.kind == Ending::Kind::timed_out || ending.kind == Ending::Kind::not_started) {
      return plain;
    }
    const bool has_exited = ending.kind == Ending::Kind::exited;
    // Catch2 3 has a status of its own for a run that skipped all.
    const bool has_ended_well = has_exited && (ending.code == 0 || (ending.code == 4 && skip_));
    if (has_failed_ || !has_ended_well) {
      if (failure_.empty() && plain.status != Status::skipped && fails_the_run(plain.status)) {
        return plain;
      }
      return {has_exited ? Status::failed : Status::crashed,
              describe(ending) + (failure_.empty() ? "" : ": " + failure_)};
    }
    if (skip_ && (has_summary_ || failure_.empty())) {
      if (!has_started_ && !has_summary_) return {Status::skipped, "the tree's list disables it"};
      return {Status::skipped, skip_->empty() ? "no reason given" : *skip_};
    }
    if (!has_summary_) return {Status::failed, "exit status 0, but Catch2 ended no case"};
    return plain;
  }

 private:
  static constexpr std::string_view kReason = "Skipping test. Reason: ";

  std::string failure_, reason_;
  std::optional<std::string> skip_;
  std::string* message_ = nullptr;  // The one that the next line continues.
  bool has_started_ = false, has_summary_ = false, has_failed_ = false;
};

std::unique_ptr<CaseWatcher> watcher_for(const std::string& /*name*/) {
  return std::make_unique<Watcher>();
}

}  // namespace
}  // namespace catch2

const Framework kCatch2 = {"catch2", catch2::arguments_for_listing, catch2::cases_in_listing,
                           catch2::arguments_for_case, nullptr};
const Framework kCatch2WithOwnMain = {"catch2-own-main", nullptr, nullptr, catch2::filter_for_case,
                                      catch2::watcher_for};

}  // namespace hit
