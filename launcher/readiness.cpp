#include "readiness.h"

#include <sys/stat.h>

#include <cmath>
#include <set>
#include <vector>

namespace hit {
namespace {

std::optional<double> modified_at(const std::filesystem::path& path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return static_cast<double>(status.st_mtim.tv_sec) + status.st_mtim.tv_nsec * 1e-9;
}

std::optional<std::string> staleness_of(const Step& step, double as_of) {
  const auto built_at = modified_at(step.stamp());
  if (!built_at) return step.title + " has not been built";
  std::vector<std::string> inputs = read_lines(step.stamp());
  inputs.push_back(step.description());
  for (const std::string& earlier : step.after) inputs.push_back(Step(earlier).stamp());
  for (const std::string& input : inputs) {
    const auto changed_at = modified_at(input);
    if (!changed_at || (*changed_at > *built_at && *changed_at <= as_of)) {
      return step.title + " is older than " + input + "; build it again";
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<BuildProblem> failure_of(const Step& step) {
  if (!exists(step.failure_log())) return std::nullopt;
  const std::string log = read_file(step.failure_log());
  const size_t end_of_reason = log.find('\n');
  return BuildProblem{log.substr(0, end_of_reason), log.substr(end_of_reason + 1)};
}

std::optional<BuildProblem> problem_of(const Step& step) {
  if (auto failure = failure_of(step)) return failure;
  if (const auto staleness = staleness_of(step, INFINITY)) return BuildProblem{*staleness, ""};
  if (step.output.empty() || modified_at(step.output)) return std::nullopt;
  return BuildProblem{step.title + " has not been built", ""};
}

std::optional<BuildProblem> find_build_problem(const std::string& step_base, double as_of) {
  // A failure anywhere explains more than the staleness that it caused downstream.
  std::optional<std::string> staleness;
  std::set<std::string> seen{step_base};
  for (std::vector<std::string> pending{step_base}; !pending.empty();) {
    const Step step(pending.back());
    pending.pop_back();
    if (exists(step.failure_log())) return failure_of(step);
    if (!staleness) staleness = staleness_of(step, as_of);
    for (const std::string& earlier : step.after) {
      if (seen.insert(earlier).second) pending.push_back(earlier);
    }
  }
  if (staleness) return BuildProblem{*staleness, ""};
  return std::nullopt;
}

}  // namespace hit
