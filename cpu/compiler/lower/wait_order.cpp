// After a branch, a GPU runs one side, then the other, and then all lanes together again. The
// executor gets the same effect by always resuming the lanes that wait earliest in the code. This
// step numbers the waits to that end: in topological order, with each loop's kept together.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;
using abi::Wait;

namespace {

// The functions that may wait, themselves or in a function that they call.
class WaitingFunctions {
 public:
  explicit WaitingFunctions(const Module& module) {
    for (bool grew = true; grew;) {
      grew = false;
      for (const Function& function : module) {
        const auto waits = [&](const Instruction& i) { return wait_kind(i) || is_waiting_call(i); };
        if (contains(function) || none_of(instructions(function), waits)) continue;
        functions_.insert(&function);
        through_pointers_ |= !is_kernel(function) && function.hasAddressTaken();
        grew = true;
      }
    }
  }

  bool contains(const Function& function) const { return functions_.contains(&function); }

  bool is_waiting_call(const Instruction& instruction) const {
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr || call->isInlineAsm()) return false;
    if (const Function* callee = call->getCalledFunction()) return contains(*callee);
    return through_pointers_ && !host_service(*call);
  }

 private:
  SmallPtrSet<const Function*, 16> functions_;
  bool through_pointers_ = false;
};

// Lists a function's waits in the order that they are to be numbered.
class WaitSorter {
 public:
  WaitSorter(Function& function, std::vector<CallInst*>& waits)
      : dominators_(function), loops_(dominators_), blocks_(&function), waits_(waits) {}

  void add_region(const Loop* region) {
    for (BasicBlock* block : blocks_) {
      const Loop* loop = loops_.getLoopFor(block);
      if (loop == region) {
        for (Instruction& instruction : *block) {
          if (wait_kind(instruction)) waits_.push_back(cast<CallInst>(&instruction));
        }
      } else if (loop != nullptr && loop->getHeader() == block && loop->getParentLoop() == region) {
        const size_t first = waits_.size();
        add_region(loop);
        keep_trips_together(*loop, ArrayRef<CallInst*>(waits_).drop_front(first));
      }
    }
  }

 private:
  bool is_on_every_trip(const CallInst& wait, const Loop& loop) const {
    SmallVector<BasicBlock*> latches;
    loop.getLoopLatches(latches);
    return loops_.getLoopFor(wait.getParent()) == &loop &&
           all_of(latches, [&](const BasicBlock* latch) {
             return dominators_.dominates(wait.getParent(), latch);
           });
  }

  // Lanes that skip a loop's later waits would come round to its earlier ones and run ahead. A wait
  // at the head of the loop, numbered after all those inside, holds them back.
  void keep_trips_together(const Loop& loop, ArrayRef<CallInst*> inside) {
    const auto has = [&](Wait kind) {
      return any_of(inside, [&](const CallInst* wait) { return wait_kind(*wait) == kind; });
    };
    // An outer loop's wait also tells the executor that an idle inner one has made progress.
    const bool gathers = has(Wait::kCrossLane) || has(Wait::kRejoin);
    const bool needs_order = gathers || has(Wait::kLockStep) || has(Wait::kFence) ||
                             (has(Wait::kIdle) && !loop.isInnermost());
    if (!needs_order) return;
    const CallInst& first = *inside.front();
    const CallInst& last = *inside.back();
    if (is_barrier(*wait_kind(first)) && is_on_every_trip(first, loop)) return;
    const Wait at_end = *wait_kind(last);
    const bool holds_back =
        gathers ? gathers_lanes(at_end) : at_end == Wait::kLockStep || at_end == Wait::kFence;
    if ((is_barrier(at_end) || holds_back) && is_on_every_trip(last, loop)) return;
    waits_.push_back(insert_wait(&*loop.getHeader()->getFirstInsertionPt(),
                                 gathers ? Wait::kRejoin : Wait::kLockStep));
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  ReversePostOrderTraversal<Function*> blocks_;
  std::vector<CallInst*>& waits_;
};

// Lanes enter and leave a called function together. Its waits are numbered before its caller's.
void bracket_calls(Function& function, const WaitingFunctions& waiting) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!waiting.is_waiting_call(instruction)) continue;
    insert_wait(&instruction, Wait::kLockStep);
    insert_wait(instruction.getNextNode(), Wait::kLockStep);
  }
}

// Most loops that poll end by themselves, so a thread gives way only now and then. In a strided
// loop, all the lines of one turn may compete for the same few ways of the cache.
uint32_t visits_per_suspension(Wait wait) {
  return wait == Wait::kPoll ? 16 : wait == Wait::kStride ? 3 : 1;
}

void suspend_at(CallInst& wait, uint32_t order) {
  Module& module = *wait.getModule();
  IRBuilder<> builder(&wait);
  Value* thread = call_marker(builder, kThreadMarker);
  const auto field = [&](size_t offset) { return field_address(builder, thread, offset); };
  if (const uint32_t period = visits_per_suspension(*wait_kind(wait)); period > 1) {
    Value* counter = field(offsetof(abi::Thread, polls));
    Value* polls =
        builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1));
    builder.CreateStore(polls, counter);
    Value* is_due = builder.CreateIsNull(builder.CreateURem(polls, builder.getInt32(period)));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_due, &wait, false));
  }
  Constant* site = add_constant(
      module,
      ConstantStruct::getAnon({cast<Constant>(wait.getArgOperand(0)), builder.getInt32(order),
                               add_string(module, source_location(wait))}));
  call_host(builder, offsetof(abi::Host, suspend), builder.getVoidTy(),
            {thread, site, wait.getArgOperand(1)});
  if (!wait.use_empty()) {
    wait.replaceAllUsesWith(
        builder.CreateLoad(builder.getPtrTy(), field(offsetof(abi::Thread, exchange))));
  }
  wait.eraseFromParent();
}

}  // namespace

void order_waits(Module& module, std::vector<Kernel>& kernels) {
  const WaitingFunctions waiting(module);
  for (Kernel& kernel : kernels) {
    if (waiting.contains(*kernel.function)) kernel.flags |= abi::KernelRecord::kWaits;
    kernel.waits_in_calls = any_of(instructions(*kernel.function), [&](const Instruction& i) {
      return waiting.is_waiting_call(i);
    });
  }
  std::vector<CallInst*> waits;
  for (const bool kernels_turn : {false, true}) {
    for (Function& function : module) {
      if (!waiting.contains(function) || is_kernel(function) != kernels_turn) continue;
      bracket_calls(function, waiting);
      WaitSorter(function, waits).add_region(nullptr);
    }
  }
  for (size_t order = 0; order < waits.size(); ++order) suspend_at(*waits[order], order);
}

}  // namespace hit::compiler
