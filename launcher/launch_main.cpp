// hit-launch [OPTION...] -- COMMAND...: runs one test from the build root, and judges it.
// hit-launch --runner=PID: does so for each command line that this process sends.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <iostream>

#include "device_mask.h"
#include "expected_stdout.h"
#include "failed_checks.h"
#include "launch_options.h"
#include "schedule.h"
#include "transcript.h"

namespace hit {
namespace {

constexpr int kCTestSkipStatus = 125;
constexpr double kSecondsToListCases = 60;
constexpr size_t kLongestListing = 64 << 20;

double now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

struct Outcome {
  Verdict verdict;
  std::string output = {};
  double started_at = 0;  // It stays 0 if nothing ran.
  double seconds = 0;
  Findings findings = {};
  bool has_hung = false;
};

void enter_directory(const LaunchOptions& options) {
  if (!options.directory.empty()) std::filesystem::current_path(options.directory);
}

void set_surroundings(const LaunchOptions& options) {
  apply_device_mask(options.mask_variables, options.devices);
  for (const std::string& setting : options.environment) {
    const size_t equals = setting.find('=');
    setenv(setting.substr(0, equals).c_str(), setting.c_str() + equals + 1, 1);
  }
}

std::vector<std::string> command_after(std::vector<std::string> words,
                                       const LaunchOptions& options) {
  if (options.command.empty()) throw std::invalid_argument("no command");
  words.insert(words.end(), options.command.begin(), options.command.end());
  return words;
}

// The output has a line for each case, and is empty if the program can't list them.
Outcome list_cases(const LaunchOptions& options) {
  set_surroundings(options);
  std::string listing;
  const auto on_output = [&](std::string_view bytes) {
    if (listing.size() < kLongestListing) listing += bytes;
  };
  const Ending ending = supervise(command_after({}, options), kSecondsToListCases, on_output);
  if (ending.kind != Ending::Kind::exited || ending.code != 0 ||
      listing.size() >= kLongestListing) {
    return {{Status::failed, describe(ending)}};
  }
  Outcome outcome{{Status::passed, ""}};
  for (const auto& name : options.framework->cases_in_listing(listing)) {
    outcome.output += name + "\n";
  }
  return outcome;
}

// A known failure's output is known to be wrong, and a test's input is not ours to replace.
bool may_bless(const LaunchOptions& options) {
  std::error_code is_missing;
  return !options.bless_claims.empty() && !options.known_failure &&
         !std::filesystem::equivalent(options.input, options.expected_stdout, is_missing);
}

Outcome run_once(const LaunchOptions& options, const ToolRun& tool,
                 const FailedChecks& failed_checks) {
  const double started_at = now();
  Transcript transcript;
  EvidenceReader reader(options.patterns, tool.check);
  std::unique_ptr<CaseWatcher> watcher;
  if (options.framework && options.framework->watcher_for && options.expectation.exit_status == 0) {
    watcher = options.framework->watcher_for(options.case_name.value_or(""));
    reader.also_tell([&](std::string_view line) { watcher->read_line(line); });
  }
  const auto on_output = [&](std::string_view bytes) {
    transcript.append(bytes);
    reader.read(bytes);
  };
  ExpectedStdout expected(options.expected_stdout);
  Redirection redirection{options.input};
  if (!options.expected_stdout.empty()) {
    redirection.on_stdout = [&](std::string_view bytes) { expected.append(bytes); };
  }
  std::vector<std::string> wrapper = options.wrapper;
  wrapper.insert(wrapper.end(), tool.words.begin(), tool.words.end());
  const Ending ending = supervise(command_after(wrapper, options), options.time_limit, on_output,
                                  reader.seconds_of_matching(), redirection);
  const Evidence evidence = failed_checks.added_to(reader.finish());
  Verdict verdict = judge(ending, evidence, options.expectation);
  // Either of these fails the test, and says why better than a framework can.
  if (watcher && evidence.sanitizer_report.empty() && evidence.failed_check.empty()) {
    verdict = watcher->verdict(verdict, ending);
  }
  Outcome outcome{verdict, transcript.text(), started_at, ending.seconds, evidence.findings};
  outcome.has_hung = ending.kind == Ending::Kind::timed_out;
  if (verdict.status == Status::passed && !options.expected_stdout.empty()) {
    outcome.verdict = may_bless(options) ? expected.bless(options.bless_claims, outcome.output)
                                         : expected.compare(outcome.output);
  }
  return outcome;
}

// A finding says more than another failure does, and either outweighs a skip.
int weight_of(const Outcome& outcome) {
  if (!outcome.findings.found.empty()) return 3;
  return fails_the_run(outcome.verdict.status) ? 2 : outcome.verdict.status != Status::passed;
}

Outcome run_test(const LaunchOptions& options) {
  const FailedChecks failed_checks;
  set_surroundings(options);
  if (options.tool_runs.size() < 2) {
    const ToolRun tool = options.tool_runs.empty() ? ToolRun{} : options.tool_runs.front();
    return run_once(options, tool, failed_checks);
  }
  Outcome whole{{Status::passed, ""}, "", now()};
  Transcript transcript;
  for (const ToolRun& tool : options.tool_runs) {
    const Outcome one = run_once(options, tool, failed_checks);
    const bool ends_line = one.output.empty() || one.output.back() == '\n';
    transcript.append("[hit: the run for " + tool.check + "]\n" + one.output +
                      (ends_line ? "" : "\n"));
    if (weight_of(one) > weight_of(whole)) {
      whole.verdict = one.verdict;
    } else if (one.has_hung) {
      whole.verdict = then_hung(whole.verdict, one.seconds);
    }
    whole.seconds += one.seconds;
    whole.findings.add(one.findings);
    // The other tools would only wait as long, or be skipped as well.
    if (one.has_hung || one.verdict.status == Status::skipped) break;
  }
  whole.output = transcript.text();
  return whole;
}

Verdict verdict_for(const BuildProblem& problem) {
  return {Status::build_failed, problem.reason, problem.cause == BuildProblem::Cause::failed};
}

Outcome run_if_built(const LaunchOptions& options) {
  if (options.malformed) return {{Status::build_failed, *options.malformed, false}};
  for (const std::string& planned : options.planned) {
    if (const auto change = find_change_since_planning(planned)) return {verdict_for(*change)};
  }
  if (options.known_hang) return {{Status::skipped, "a known failure: " + *options.known_hang}};
  if (options.unbuilt) return {{Status::build_failed, *options.unbuilt}};
  for (const std::string& step : options.needs) {
    if (const auto problem = find_build_problem(step)) {
      return {verdict_for(*problem), problem->log};
    }
  }
  if (options.skip) return {{Status::skipped, *options.skip}};
  if (!options.program.empty() && !std::filesystem::exists(options.program)) {
    return {{Status::build_failed, "its build did not make " + options.program}};
  }
  std::optional<BuildProblem> lack;
  for (const std::string& step : options.may_need) {
    if (auto problem = find_build_problem(step)) {
      if (problem->cause == BuildProblem::Cause::stale) return {verdict_for(*problem)};
      Step(step).remove_output();
      lack = std::move(problem);
    }
  }

  Outcome outcome = run_test(options);
  if (lack && fails_the_run(outcome.verdict.status)) {
    outcome.output += lack->log;
    outcome.verdict = verdict_for(*lack);
  }
  return outcome;
}

Outcome outcome_of(const LaunchOptions& options) try {
  enter_directory(options);
  if (options.lists_cases) return list_cases(options);
  Outcome outcome = run_if_built(options);
  if (options.known_failure) {
    outcome.verdict = as_known_failure(outcome.verdict, *options.known_failure);
  }
  return outcome;
} catch (const std::exception& error) {
  return {{Status::failed, error.what()}};
}

// A request is the number of its words, and then the words, each ended by a NUL.
std::optional<LaunchOptions> next_request() {
  std::string count;
  if (!std::getline(std::cin, count, '\0')) return std::nullopt;
  std::vector<std::string> words(1 + std::stoul(count), "hit-launch");
  std::vector<char*> argv{words.front().data()};
  for (size_t i = 1; i < words.size(); ++i) {
    if (!std::getline(std::cin, words[i], '\0') || std::cin.eof()) return std::nullopt;
    argv.push_back(words[i].data());
  }
  argv.push_back(nullptr);
  return parse_launch_options(static_cast<int>(words.size()), argv.data());
}

// Each field ends with a NUL, which no line holds.
std::string records_of(const Findings& findings) {
  std::string records;
  const auto add = [&](std::initializer_list<std::string> fields) {
    for (const std::string& field : fields) records += field + '\0';
  };
  for (const auto& [check, file, line, summary, text] : findings.found) {
    add({"found", check, file, std::to_string(line), summary, text});
  }
  for (const auto& [rule, count] : findings.suppressed) {
    add({"suppressed", rule, std::to_string(count)});
  }
  return records;
}

// Starting a launcher for each test would cost more than a trivial test does.
// hit/run/launchers.py is the other end.
int serve(pid_t runner) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != runner) return 1;  // It died before we asked to be told.
  std::ios::sync_with_stdio(false);
  char** const inherited = environ;
  const auto root = std::filesystem::current_path();
  size_t count = 0;
  while (inherited[count]) ++count;
  for (bool goes_on = true; goes_on;) {
    const auto options = next_request();
    if (!options) break;
    std::vector<char*> of_this_test(inherited, inherited + count + 1);
    environ = of_this_test.data();
    const auto [verdict, output, started_at, seconds, findings, has_hung] = outcome_of(*options);
    const std::string records = records_of(findings);
    environ = inherited;
    if (!options->directory.empty()) std::filesystem::current_path(root);
    // A process that could not be ended must not be charged to the next test.
    goes_on = waitpid(-1, nullptr, WNOHANG) < 0;
    std::cout << "answer " << output.size() << ' ' << records.size() << ' ' << goes_on << ' '
              << name_of(verdict.status) << ' ' << std::to_string(started_at) << ' '
              << std::to_string(seconds) << ' '
              << verdict.reason.substr(0, verdict.reason.find('\n')) << '\n'
              << output << records << std::flush;
  }
  return 0;
}

int answer_ctest(const Outcome& outcome) {
  const auto& [status, reason, may_be_known] = outcome.verdict;
  const bool ends_line = outcome.output.empty() || outcome.output.back() == '\n';
  std::cout << outcome.output << (ends_line ? "" : "\n") << "hit: " << name_of(status)
            << (reason.empty() ? "" : ": ") << reason << "\n";
  if (status == Status::skipped) return kCTestSkipStatus;
  return fails_the_run(status) ? 1 : 0;
}

int launch(const LaunchOptions& options) {
  if (!options.debugger.empty()) {
    enter_directory(options);
    set_surroundings(options);
    const int error = replace_with(command_after(options.debugger, options));
    throw std::system_error(error, std::generic_category(), options.debugger.front());
  }
  if (options.runner != 0) return serve(options.runner);
  if (!options.lists_cases) return answer_ctest(outcome_of(options));
  std::cout << outcome_of(options).output;
  return 0;
}

}  // namespace
}  // namespace hit

int main(int argc, char** argv) try {
  return hit::launch(hit::parse_launch_options(argc, argv));
} catch (const std::exception& error) {
  std::cerr << "hit-launch: " << error.what() << "\n";
  return 2;
}
