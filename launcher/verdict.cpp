#include "verdict.h"

namespace hit {
namespace {

constexpr int kSkipStatus = 127;

std::string with_cause(const std::string& reason, const std::string& cause) {
  return cause.empty() ? reason : reason + ": " + cause;
}

Verdict judge_exit(const Ending& ending, const Evidence& evidence, const Expectation& expectation) {
  using Rule = Expectation::Rule;
  if (ending.code == kSkipStatus && !evidence.loader_error.empty()) {
    return {Status::failed, evidence.loader_error};
  }
  if (expectation.rule == Rule::compile_error) {
    if (ending.code == 0) return {Status::failed, "it compiled, but an error was expected"};
  } else if (ending.code != expectation.exit_status) {
    if (ending.code == kSkipStatus) {
      return {Status::skipped,
              evidence.last_line.empty() ? "the test exited with 127" : evidence.last_line};
    }
    const std::string wanted =
        expectation.exit_status == 0 ? "" : ", not " + std::to_string(expectation.exit_status);
    return {Status::failed, with_cause(describe(ending) + wanted, evidence.first_error)};
  }
  if (expectation.rule == Rule::says_passed && !evidence.says_passed) {
    return {Status::failed, "exit status 0, but it never printed PASSED"};
  }
  if (!evidence.unmatched_patterns.empty()) {
    return {Status::failed,
            "expected output is missing: \"" + evidence.unmatched_patterns.front() + "\""};
  }
  return {Status::passed, ""};
}

}  // namespace

Verdict judge(const Ending& ending, const Evidence& evidence, const Expectation& expectation) {
  if (ending.kind == Ending::Kind::timed_out) return {Status::timeout, describe(ending)};
  if (ending.kind == Ending::Kind::not_started) return {Status::failed, describe(ending)};
  if (!evidence.sanitizer_report.empty()) return {Status::failed, evidence.sanitizer_report};
  if (ending.kind == Ending::Kind::signalled) {
    return {Status::crashed, with_cause(describe(ending), evidence.first_error)};
  }
  return judge_exit(ending, evidence, expectation);
}

Verdict as_known_failure(const Verdict& verdict, const std::string& why) {
  switch (verdict.status) {
    case Status::passed:
      return {Status::xpass, "passed, but is listed as a known failure: " + why};
    case Status::failed:
    case Status::crashed:
    case Status::build_failed:
      return {Status::xfail, why + " (" + verdict.reason + ")"};
    default:
      return verdict;
  }
}

bool fails_the_run(Status status) {
  return status != Status::passed && status != Status::skipped && status != Status::xfail;
}

const char* name_of(Status status) {
  constexpr const char* kNames[] = {"passed",       "failed",  "crashed", "timeout",
                                    "build-failed", "skipped", "xfail",   "xpass"};
  return kNames[static_cast<int>(status)];
}

}  // namespace hit
