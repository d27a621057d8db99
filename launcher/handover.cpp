#include "handover.h"

#include <fstream>
#include <optional>
#include <utility>

#include "text.h"

namespace hit {
namespace {

// After a longer run, the scheduler may have moved the process.
constexpr std::chrono::milliseconds kShortRun{1};

bool allow_cores(pid_t process, const cpu_set_t& cores) {
  return sched_setaffinity(process, sizeof cores, &cores) == 0;
}

bool allow_only(pid_t process, int core) {
  cpu_set_t cores{};
  CPU_SET(core, &cores);
  return allow_cores(process, cores);
}

std::optional<int> latest_core_of(pid_t process) {
  constexpr size_t kPlaceAfterName = 37;
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);
  const Strings fields = split(line.substr(line.rfind(')') + 1), ' ');
  if (fields.size() <= kPlaceAfterName) return std::nullopt;
  return std::stoi(fields[kPlaceAfterName]);
}

}  // namespace

Handover::Handover() { sched_getaffinity(0, sizeof tracers_cores_, &tracers_cores_); }

void Handover::wake_without_preempting() {
  const sched_param no_priority{};
  if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &no_priority);
}

void Handover::pass_to(pid_t process, const std::function<void()>& resume) {
  const Clock::time_point now = Clock::now();
  const bool ran_long = now - std::exchange(latest_time_, now) > kShortRun;
  if (std::exchange(latest_process_, process) != process) {
    move_tracer(kAnyCore);
  } else if (core_ == kAnyCore || ran_long) {
    move_tracer(latest_core_of(process).value_or(kAnyCore));
  }
  cpu_set_t own_cores{};
  const bool is_narrowed = core_ != kAnyCore &&
                           sched_getaffinity(process, sizeof own_cores, &own_cores) == 0 &&
                           CPU_ISSET(core_, &own_cores) && allow_only(process, core_);
  resume();
  if (is_narrowed) allow_cores(process, own_cores);
}

void Handover::move_tracer(int core) {
  if (core == core_) return;
  const bool is_held = core != kAnyCore && CPU_ISSET(core, &tracers_cores_) && allow_only(0, core);
  if (!is_held && core_ != kAnyCore) allow_cores(0, tracers_cores_);
  core_ = is_held ? core : kAnyCore;
}

}  // namespace hit
