#include "exec/crash_handler.h"

#include <csetjmp>
#include <csignal>
#include <memory>
#include <mutex>

#include "exec/block_run.h"
#include "exec/report.h"

namespace hit::exec {
namespace {

constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

struct sigaction earlier_actions[NSIG];
std::mutex reporting;
sigjmp_buf replay_fault;
volatile pthread_t replaying_thread;

// A vectorised row doesn't say which of its threads faulted. The process is ending anyway, so run
// them again one by one, and see which one faults.
bool find_faulting_thread(Lane& lane) {
  const abi::KernelRecord& kernel = *lane.run->launch().kernel->record;
  if (kernel.flags & (abi::KernelRecord::kWaits | abi::KernelRecord::kTracksPlace)) return true;
  replaying_thread = pthread_self();
  if (sigsetjmp(replay_fault, 1) != 0) return true;
  for (; lane.place.index[0] < lane.block->size[0]; ++lane.place.index[0], ++lane.place.rank) {
    kernel.run(&lane, 1);
  }
  return false;
}

std::string describe_signal(int signal, const void* address, const Lane& lane) {
  if (signal == SIGFPE) return "integer division by zero or overflow";
  if (signal == SIGILL) return "illegal instruction";
  if (lane.fiber->guards(address)) return "stack overflow";
  return "memory fault at address " + describe_address(address);
}

void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = earlier_actions[signal];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(signal, &earlier, nullptr);
    if (info->si_code <= 0) raise(signal);  // a real fault recurs when the handler returns
  } else if (earlier.sa_flags & SA_SIGINFO) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
}

// A kernel holds no lock of the C library, so it is safe to allocate and print here.
void on_signal(int signal, siginfo_t* info, void* context) {
  Lane* lane = current_lane();
  if (lane == nullptr || info->si_code <= 0) return pass_on(signal, info, context);
  if (pthread_equal(replaying_thread, pthread_self())) siglongjmp(replay_fault, 1);

  reporting.lock();  // for good: other workers that fault wait here for the end
  const std::string what = describe_signal(signal, info->si_addr, *lane);
  const bool overflowed = lane->fiber->guards(info->si_addr);
  const bool found = overflowed || find_faulting_thread(*lane);
  report(what + " in " + (found ? describe_thread(*lane) : describe_block(*lane->run)));

  // Delivered as the handler returns, so that a core file shows the faulting instruction.
  std::signal(signal, SIG_DFL);
  sigset_t only_this;
  sigemptyset(&only_this);
  sigaddset(&only_this, signal);
  pthread_sigmask(SIG_BLOCK, &only_this, nullptr);
  raise(signal);
}

// The handler can't run on a stack that has overflowed. This one also has room for the replay.
class SignalStack {
 public:
  SignalStack() {
    const stack_t stack{memory_.get(), 0, kBytes};
    sigaltstack(&stack, &earlier_);
  }
  ~SignalStack() { sigaltstack(&earlier_, nullptr); }

 private:
  static constexpr size_t kBytes = 2 * kStackBytesPerThread;
  std::unique_ptr<char[]> memory_{new char[kBytes]};
  stack_t earlier_{};
};

void install_handlers() {
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : kSignals) sigaction(signal, &action, &earlier_actions[signal]);
}

}  // namespace

void watch_for_crashes() {
  static std::once_flag installed;
  std::call_once(installed, install_handlers);
  thread_local SignalStack stack;
}

}  // namespace hit::exec
