#include "schedule.h"

#include <sys/wait.h>

#include <deque>
#include <map>
#include <set>
#include <stdexcept>

namespace hit {
namespace {

struct Node {
  Step step;
  size_t waits_for = 0;
  std::vector<size_t> users = {}, wanted_as = {};
  bool was_fresh = true, is_setup = false;
  std::optional<BuildProblem> problem = {};
};

class Scheduler {
 public:
  Scheduler(const Strings& wanted, const Schedule& schedule)
      : schedule_(schedule), checker_(new_checker()) {
    for (size_t i = 0; i < wanted.size(); ++i) nodes_[add(wanted[i])].wanted_as.push_back(i);
  }

  void run() {
    while (!unblocked_.empty() || !stale_.empty() || !running_.empty()) {
      if (!unblocked_.empty()) {
        examine(unblocked_.extract(unblocked_.begin()).value());
      } else if (!stale_.empty() && running_.size() < schedule_.jobs) {
        const size_t index = stale_.extract(stale_.begin()).value();
        running_[schedule_.start(nodes_[index].step)] = index;
      } else {
        await_one();
      }
    }
  }

 private:
  Checker new_checker() const {
    return Checker(schedule_.start ? Checker::Purpose::building : Checker::Purpose::refusing);
  }

  size_t add(const std::string& reference) {
    if (const auto known = indices_.find(reference); known != indices_.end()) return known->second;
    Step step(reference);
    std::set<size_t> earlier;
    for (const std::string& each : step.after) earlier.insert(add(each));
    if (!schedule_.start) {
      for (const std::string& each : step.setup) {
        const size_t setup = add(each);
        nodes_[setup].is_setup = true;
        earlier.insert(setup);
      }
    }
    const size_t index = indices_[reference] = nodes_.size();
    nodes_.push_back({std::move(step), earlier.size()});
    for (const size_t each : earlier) nodes_[each].users.push_back(index);
    if (earlier.empty()) unblocked_.insert(index);
    return index;
  }

  void examine(size_t index) {
    Node& node = nodes_[index];
    const bool can_run = !node.problem;
    if (can_run || node.step.has_other_recipe) node.problem = checker_.problem_of(node.step);
    // A failed CMAKECMD makes its file malformed, which no known failure may cover.
    if (node.problem && node.is_setup) node.problem->cause = BuildProblem::Cause::stale;
    if (node.problem && schedule_.start) {
      // Done this early, it can't take away a folder that another step has just found in place.
      node.step.undo();
      if (can_run) return void(stale_.insert(index));
    }
    finish(node);
  }

  void await_one() {
    int status = 0;
    const auto ended = running_.extract(wait(&status));
    if (!ended) return;
    Node& node = nodes_[ended.mapped()];
    checker_ = new_checker();
    node.was_fresh = false;
    node.problem.reset();
    if (status != 0) node.problem = failure_of(node.step);
    if (status != 0 && !node.problem) throw std::runtime_error("cannot run " + node.step.title);
    finish(node);
  }

  void finish(const Node& node) {
    for (const size_t each : node.wanted_as) schedule_.ended(each, node.was_fresh, node.problem);
    for (const size_t each : node.users) {
      Node& user = nodes_[each];
      user.was_fresh &= node.was_fresh;
      const bool is_stale = node.problem && node.problem->cause == BuildProblem::Cause::stale;
      if (!user.problem || is_stale) user.problem = node.problem;
      if (--user.waits_for == 0) unblocked_.insert(each);
    }
  }

  const Schedule& schedule_;
  Checker checker_;
  std::deque<Node> nodes_;  // In the order in which they should start.
  std::map<std::string, size_t> indices_;
  std::set<size_t> unblocked_, stale_;
  std::map<pid_t, size_t> running_;
};

}  // namespace

void carry_out(const Strings& wanted, const Schedule& schedule) {
  Scheduler(wanted, schedule).run();
}

std::optional<BuildProblem> find_build_problem(const std::string& reference) {
  std::optional<BuildProblem> found;
  carry_out({reference}, {nullptr, 0, [&](size_t, bool, const auto& problem) { found = problem; }});
  return found;
}

}  // namespace hit
