// Brings steps up to date, each after those that it builds on.
#pragma once

#include <sys/types.h>

#include <functional>

#include "readiness.h"
#include "step.h"

namespace hit {

// What to do with the steps, and whom to tell.
struct Schedule {
  // Starts a process that runs the step. Without one, a stale step just has a problem.
  std::function<pid_t(const Step&)> start;
  size_t jobs = 1;
  // Called once for each wanted step, by its place among them, as soon as its fate is known.
  std::function<void(size_t wanted, bool was_fresh, const std::optional<BuildProblem>&)> ended;
};

// Of the steps that can start, those that an earlier one of `wanted` needs go first.
void carry_out(const Strings& wanted, const Schedule& schedule);

// Looks at the step and at all that it builds on, and changes nothing.
std::optional<BuildProblem> find_build_problem(const std::string& reference);

}  // namespace hit
