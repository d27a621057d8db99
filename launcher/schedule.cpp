#include "schedule.h"

#include <sys/wait.h>

#include <deque>
#include <map>
#include <set>

namespace hit {
namespace {

struct Node {
  Step step;
  size_t waits_for = 0;
  std::vector<size_t> users = {}, wanted_as = {};
  bool was_fresh = true;
  std::optional<BuildProblem> problem = {};
};

class Scheduler {
 public:
  Scheduler(const std::vector<std::string>& wanted, const Schedule& schedule)
      : schedule_(schedule) {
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
  size_t add(const std::string& base) {
    if (const auto known = indices_.find(base); known != indices_.end()) return known->second;
    Step step(base);
    std::set<size_t> earlier;
    for (const std::string& each : step.after) earlier.insert(add(each));
    const size_t index = indices_[base] = nodes_.size();
    nodes_.push_back({std::move(step), earlier.size()});
    for (const size_t each : earlier) nodes_[each].users.push_back(index);
    if (earlier.empty()) unblocked_.insert(index);
    return index;
  }

  void examine(size_t index) {
    Node& node = nodes_[index];
    if (!node.problem) {
      node.problem = problem_of(node.step);
      if (node.problem && schedule_.start) return void(stale_.insert(index));
    }
    finish(node);
  }

  void await_one() {
    int status = 0;
    const auto ended = running_.extract(wait(&status));
    if (!ended) return;
    Node& node = nodes_[ended.mapped()];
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
      if (!user.problem) user.problem = node.problem;
      if (--user.waits_for == 0) unblocked_.insert(each);
    }
  }

  const Schedule& schedule_;
  std::deque<Node> nodes_;  // In the order in which they should start.
  std::map<std::string, size_t> indices_;
  std::set<size_t> unblocked_, stale_;
  std::map<pid_t, size_t> running_;
};

}  // namespace

void carry_out(const std::vector<std::string>& wanted, const Schedule& schedule) {
  Scheduler(wanted, schedule).run();
}

}  // namespace hit
