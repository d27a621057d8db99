// A compiler stops for its tracer a thousand times in a row. Linux would wake each of the two on an
// idle core, and in a virtual machine that costs as much as compiling a small test.
#pragma once

#include <sched.h>
#include <sys/types.h>

#include <chrono>
#include <functional>

namespace hit {

// Has the tracer follow a process to its core, for as long as no other process stops in between.
// The process is confined to that core while it is woken. If it preempts the tracer just then, it
// may see that, and pass it on to a child. Whatever the system refuses is left undone.
class Handover {
 public:
  Handover();
  Handover(const Handover&) = delete;
  Handover& operator=(const Handover&) = delete;
  ~Handover() { move_tracer(kAnyCore); }

  // For the traced shell. It and its children then seldom preempt the tracer.
  static void wake_without_preempting();

  // Calls `resume`, which must wake the stopped process.
  void pass_to(pid_t process, const std::function<void()>& resume);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int kAnyCore = -1;

  void move_tracer(int core);

  cpu_set_t tracers_cores_{};
  int core_ = kAnyCore;  // that the tracer is held on
  pid_t latest_process_ = 0;
  Clock::time_point latest_time_;
};

}  // namespace hit
