// hit-launch [OPTION...] -- COMMAND...: runs one test from the build root, and judges it.
// hit/generate/ctest.py writes its command lines.
#include <fcntl.h>
#include <getopt.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <iostream>

#include "device_mask.h"
#include "failed_checks.h"
#include "readiness.h"
#include "step.h"
#include "transcript.h"
#include "verdict.h"

namespace hit {
namespace {

constexpr int kCTestSkipStatus = 125;

double now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

struct Options {
  std::vector<std::string> command;
  std::string program;                // What the build must have made; a wrapper may start it.
  std::vector<std::string> needs;     // Steps without which the test doesn't run.
  std::vector<std::string> may_need;  // Steps whose output it may open.
  double built_at = now();
  double time_limit = kNoTimeLimit;
  Expectation expectation;
  std::vector<std::string> patterns;
  std::vector<std::string> mask_variables;
  std::vector<std::string> environment;
  std::optional<Verdict> foregone;  // Known without running.
  std::optional<std::string> known_failure;
  std::string result_file;
};

std::string library_path_with(const std::string& folder) {
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  return "LD_LIBRARY_PATH=" + folder +
         (inherited && *inherited ? std::string(":") + inherited : "");
}

Options parse(int argc, char** argv) {
  constexpr option kOptions[] = {
      {"program", required_argument, nullptr, 'p'},
      {"needs", required_argument, nullptr, 'n'},
      {"may-need", required_argument, nullptr, 'N'},
      {"built-at", required_argument, nullptr, 'b'},
      {"timeout", required_argument, nullptr, 't'},
      {"expect-exit", required_argument, nullptr, 'x'},
      {"expect-compile-error", no_argument, nullptr, 'c'},
      {"expect-output", required_argument, nullptr, 'o'},
      {"mask", required_argument, nullptr, 'm'},
      {"env", required_argument, nullptr, 'e'},
      {"library-path", required_argument, nullptr, 'l'},
      {"skip", required_argument, nullptr, 's'},
      {"malformed", required_argument, nullptr, 'M'},
      {"known-failure", required_argument, nullptr, 'k'},
      {"result", required_argument, nullptr, 'r'},
      {},
  };
  Options options;
  for (int key; (key = getopt_long(argc, argv, "+", kOptions, nullptr)) != -1;) {
    const std::string value = optarg ? optarg : "";
    // clang-format off
    switch (key) {
      case 'p': options.program = value; break;
      case 'n': options.needs.push_back(value); break;
      case 'N': options.may_need.push_back(value); break;
      case 'b': options.built_at = std::stod(value); break;
      case 't': options.time_limit = std::stod(value); break;
      case 'x': options.expectation = {Expectation::Rule::exit_status, std::stoi(value)}; break;
      case 'c': options.expectation = {Expectation::Rule::compile_error, 0}; break;
      case 'o': options.patterns.push_back(value); break;
      case 'm': options.mask_variables.push_back(value); break;
      case 'e': options.environment.push_back(value); break;
      case 'l': options.environment.push_back(library_path_with(value)); break;
      case 's': options.foregone = {Status::skipped, value}; break;
      case 'M': options.foregone = {Status::build_failed, value, false}; break;
      case 'k': options.known_failure = value; break;
      case 'r': options.result_file = value; break;
      default: throw std::invalid_argument("unknown option");
    }
    // clang-format on
  }
  options.command.assign(argv + optind, argv + argc);
  if (options.command.empty() && !options.foregone) throw std::invalid_argument("no command");
  return options;
}

struct Outcome {
  Verdict verdict;
  std::string output;
  double seconds = 0;
  std::string devices = {};
};

Outcome run_test(const Options& options) {
  const FailedChecks failed_checks;
  const std::string devices = apply_device_mask(options.mask_variables);
  for (const std::string& setting : options.environment) {
    const size_t equals = setting.find('=');
    setenv(setting.substr(0, equals).c_str(), setting.c_str() + equals + 1, 1);
  }
  Transcript transcript;
  EvidenceReader reader(options.patterns);
  const auto on_output = [&](std::string_view bytes) {
    transcript.append(bytes);
    reader.read(bytes);
  };
  const Ending ending =
      supervise(options.command, options.time_limit, on_output, reader.seconds_of_matching());
  const Evidence evidence = failed_checks.added_to(reader.finish());
  return {judge(ending, evidence, options.expectation), transcript.text(), ending.seconds, devices};
}

Outcome run_if_built(const Options& options) {
  for (const std::string& step : options.needs) {
    if (const auto problem = find_build_problem(step, options.built_at)) {
      return {{Status::build_failed, problem->reason}, problem->log};
    }
  }
  if (options.foregone) return {*options.foregone, ""};
  if (!options.program.empty() && !std::filesystem::exists(options.program)) {
    return {{Status::build_failed, "its build did not make " + options.program}, ""};
  }
  std::optional<BuildProblem> lack;
  for (const std::string& step : options.may_need) {
    if (auto problem = find_build_problem(step, options.built_at)) {
      Step(step).remove_output();
      lack = std::move(problem);
    }
  }

  Outcome outcome = run_test(options);
  if (lack && fails_the_run(outcome.verdict.status)) {
    outcome.output += lack->log;
    outcome.verdict = {Status::build_failed, lack->reason};
  }
  return outcome;
}

// A line for each field, an empty line, then the output. hit/run/ctest.py reads it.
std::string result_text(const Outcome& outcome, double started_at) {
  const std::string& reason = outcome.verdict.reason;
  return std::string(name_of(outcome.verdict.status)) + "\n" + reason.substr(0, reason.find('\n')) +
         "\n" + std::to_string(started_at) + "\n" + std::to_string(outcome.seconds) + "\n" +
         outcome.devices + "\n\n" + outcome.output;
}

int launch(const Options& options) {
  // An interrupted `hit run` waits on this lock until the test's processes are gone.
  if (!options.result_file.empty()) {
    flock(open(options.result_file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666), LOCK_EX);
  }
  const double started_at = now();
  Outcome outcome{{Status::failed, ""}, ""};
  try {
    outcome = run_if_built(options);
    if (options.known_failure) {
      outcome.verdict = as_known_failure(outcome.verdict, *options.known_failure);
    }
  } catch (const std::exception& error) {
    outcome.verdict.reason = error.what();
  }

  const Status status = outcome.verdict.status;
  const std::string& reason = outcome.verdict.reason;
  if (options.result_file.empty()) {
    const bool ends_line = outcome.output.empty() || outcome.output.back() == '\n';
    std::cout << outcome.output << (ends_line ? "" : "\n") << "hit: " << name_of(status)
              << (reason.empty() ? "" : ": ") << reason << "\n";
  } else {
    write_file(options.result_file, result_text(outcome, started_at));
  }
  if (status == Status::skipped) return kCTestSkipStatus;
  return fails_the_run(status) ? 1 : 0;
}

}  // namespace
}  // namespace hit

int main(int argc, char** argv) try {
  return hit::launch(hit::parse(argc, argv));
} catch (const std::exception& error) {
  std::cerr << "hit-launch: " << error.what() << "\n";
  return 2;
}
