#include "exec/fiber.h"

#include <sys/mman.h>

#include <atomic>
#include <cfenv>

#include "exec/grid.h"
#include "exec/pages.h"

namespace hit::exec {
namespace {

constexpr size_t kGuardBytes = 64 << 10;
// A guard costs two of the 65,530 mappings that Linux allows a process.
constexpr size_t kMaxGuardedStacks = 8192;
// Stacks whose tops all shared an offset in the page would compete for the same cache sets.
constexpr size_t kStaggerBytes = 320;
constexpr size_t kStaggerSteps = 205;
constexpr size_t kStackBytes = kStackBytesPerThread + (64 << 10);
static_assert(kStackBytes - (kStaggerSteps - 1) * kStaggerBytes >= kStackBytesPerThread);

struct KeepStack {
  void deallocate(boost::context::stack_context&) noexcept {}
};

}  // namespace

Fiber::Fiber() : stack_(reserve_pages(kGuardBytes + kStackBytes) + kGuardBytes) {
  static std::atomic<size_t> created{0};
  const size_t number = created++;
  if (number < kMaxGuardedStacks) mprotect(stack_ - kGuardBytes, kGuardBytes, PROT_NONE);

  boost::context::stack_context stack;
  stack.size = kStackBytes - number % kStaggerSteps * kStaggerBytes;
  stack.sp = stack_ + stack.size;
  other_side_ = boost::context::fiber(
      std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack), KeepStack(),
      [this](boost::context::fiber&& scheduler) -> boost::context::fiber {
        other_side_ = std::move(scheduler);
        std::fesetenv(FE_DFL_ENV);  // the host program's rounding mode isn't the device's
        for (;;) {
          task_(argument_);
          task_ = nullptr;
          suspend();
        }
      });
}

bool Fiber::holds(const void* address) const { return lies_in(address, stack_, kStackBytes); }

bool Fiber::guards(const void* address) const {
  return lies_in(address, stack_ - kGuardBytes, kGuardBytes);
}

}  // namespace hit::exec
