// Decides whether what a build step made may run, so that an older binary never does.
#pragma once

#include <optional>
#include <string>

#include "step.h"

namespace hit {

struct BuildProblem {
  std::string reason;
  std::string log;
};

// What the step's latest run left, if it failed.
std::optional<BuildProblem> failure_of(const Step& step);
// Looks at this step alone.
std::optional<BuildProblem> problem_of(const Step& step);

// Looks at the step and at all that it builds on. A file that changed after `as_of` (seconds since
// the epoch) is an edit made during the run, and doesn't count.
std::optional<BuildProblem> find_build_problem(const std::string& step_base, double as_of);

}  // namespace hit
