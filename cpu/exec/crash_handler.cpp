#include "exec/crash_handler.h"

#include <csetjmp>
#include <csignal>
#include <memory>
#include <mutex>

#include "exec/block_run.h"
#include "exec/gang.h"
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
bool find_faulting_thread(Lane& lane, const siginfo_t& info) {
  const abi::KernelRecord& kernel = *lane.run->launch().kernel->record;
  if (kernel.gang_size != 0) {
    if (info.si_signo == SIGSEGV || info.si_signo == SIGBUS) {
      single_out_faulting_thread(gang_of(lane), info.si_addr);
    }
    return true;
  }
  if (kernel.flags & (abi::KernelRecord::kWaits | abi::KernelRecord::kTracksPlace)) return true;
  replaying_thread = pthread_self();
  if (sigsetjmp(replay_fault, 1) != 0) return true;
  for (; lane.place.index[0] < lane.block->size[0]; ++lane.place.index[0], ++lane.place.rank) {
    kernel.run(&lane, 1);
  }
  return false;
}

// True for the moves of SSE, AVX and AVX-512 that need their vector aligned, such as movaps and vmovdqa.
bool is_aligned_move(const uint8_t* code) {
  if (*code == 0xc5 || *code == 0xc4 || *code == 0x62) {
    code += *code == 0xc5 ? 2 : *code == 0xc4 ? 3 : 4;
  } else {
    while (*code == 0x66 || (*code & 0xf0) == 0x40) ++code;
    if (*code++ != 0x0f) return false;
  }
  return *code == 0x28 || *code == 0x29 || *code == 0x2b || *code == 0x6f || *code == 0x7f ||
         *code == 0xe7;
}

// The processor gives no address for these.
std::string describe_protection_fault([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  if (is_aligned_move(reinterpret_cast<const uint8_t*>(context.uc_mcontext.gregs[REG_RIP]))) {
    return "misaligned access to a vector such as a float4, or one through a wild pointer,";
  }
#endif
  return "memory fault through a wild or misaligned pointer";
}

std::string describe_illegal_instruction(const Lane& lane) {
  const uint64_t flags = lane.run->launch().kernel->record->flags;
  const bool lacks_vectors =
      (flags & abi::KernelRecord::kUsesAvx512) != 0 && !__builtin_cpu_supports("avx512vl");
  return lacks_vectors ? "AVX-512, which this processor lacks (compile with --hit-vectors=avx2),"
                       : "illegal instruction";
}

void explain_null_pointer(const siginfo_t& info) {
  if (info.si_signo != SIGSEGV || info.si_code != SEGV_MAPERR) return;
  if (const std::string why = check::explain_null_pointer(info.si_addr); !why.empty()) report(why);
}

std::string describe_signal(const siginfo_t& info, const ucontext_t& context, const Lane& lane) {
  const int signal = info.si_signo;
  const void* address = info.si_addr;
  if (signal == SIGFPE) return "integer division by zero or overflow";
  if (signal == SIGILL) return describe_illegal_instruction(lane);
  if (lane.fiber->guards(address)) return "stack overflow";
  if (info.si_code == SI_KERNEL) return describe_protection_fault(context);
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
  if (lane == nullptr || info->si_code <= 0) {
    explain_null_pointer(*info);
    return pass_on(signal, info, context);
  }
  if (pthread_equal(replaying_thread, pthread_self())) siglongjmp(replay_fault, 1);

  reporting.lock();  // for good: other workers that fault wait here for the end
  const std::string what = describe_signal(*info, *static_cast<ucontext_t*>(context), *lane);
  const bool overflowed = lane->fiber->guards(info->si_addr);
  const bool found = overflowed || find_faulting_thread(*lane, *info);
  report(what + " in " + (found ? describe_thread(*lane) : describe_block(*lane->run)));
  explain_null_pointer(*info);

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

void watch_for_host_crashes() {
  static std::once_flag installed;
  std::call_once(installed, install_handlers);
}

void watch_for_crashes() {
  watch_for_host_crashes();
  thread_local SignalStack stack;
}

}  // namespace hit::exec
