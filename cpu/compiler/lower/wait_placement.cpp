// A GPU runs the lanes of a wave in lock-step, and all waves at once. Here one thread runs until it
// waits, so this step adds a wait wherever a program could tell the difference.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"
#include "compiler/lower/strided_loops.h"

namespace hit::compiler {

using namespace llvm;
using abi::Wait;

namespace {

bool is_block_barrier(const Instruction* instruction) {
  return instruction != nullptr && wait_kind(*instruction) == Wait::kBlock;
}

bool touches_only_stack(Instruction& instruction) {
  return all_of(memory_accesses(instruction), [](const MemoryAccess& access) {
    return isa<AllocaInst>(getUnderlyingObject(access.address));
  });
}

// True if the value read may change while the thread itself does nothing.
bool is_polling_read(Instruction& instruction) {
  if (is_call_to(instruction, kPollMarker)) return true;
  return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty() &&
         !touches_only_stack(instruction);
}

// False if the loop plainly ends whatever the read returns.
bool may_steer(const Instruction& read, const Loop& loop) {
  if (is_call_to(read, kPollMarker)) return true;
  const Loop& outermost = *loop.getOutermostLoop();
  SmallPtrSet<const Value*, 16> seen;
  SmallVector<const Value*> derived{&read};
  while (!derived.empty()) {
    const Value* value = derived.pop_back_val();
    for (const User* user : value->users()) {
      const auto* instruction = cast<Instruction>(user);
      if (!outermost.contains(instruction)) continue;
      if (const auto* store = dyn_cast<StoreInst>(instruction)) {
        if (store->getValueOperand() == value) return true;
      } else if (instruction->isTerminator() || instruction->mayWriteToMemory()) {
        return true;
      } else if (seen.insert(instruction).second) {
        derived.push_back(instruction);
      }
    }
  }
  return false;
}

// True if every trip of the loop is like the last until this read sees a new value.
bool only_watches(const Loop& loop, const Instruction& read) {
  if (!loop.isInnermost() || !loop.getHeader()->phis().empty() || !leaves_memory_unchanged(read)) {
    return false;
  }
  return all_of(loop.blocks(), [&](const BasicBlock* block) {
    return all_of(*block, [&](const Instruction& other) {
      return &other == &read || !other.mayHaveSideEffects();
    });
  });
}

// True if the loop does nothing but read the clock, until that is late enough.
bool only_tells_time(const Loop& loop) {
  if (!loop.isInnermost() || !loop.getHeader()->phis().empty()) return false;
  return all_of(loop.blocks(), [](const BasicBlock* block) {
    return all_of(*block, [](const Instruction& instruction) {
      return !instruction.mayHaveSideEffects() || is_call_to(instruction, kPollMarker) ||
             host_service(instruction) == offsetof(abi::Host, clock);
    });
  });
}

// Which shared variables an instruction touches. All dynamic ones are one, and stand as null.
struct SharedUse {
  SmallVector<const Value*, 2> variables;
  bool writes = false;
  bool is_atomic = false;

  bool conflicts_with(const SharedUse& other) const {
    return (writes || other.writes) && !(is_atomic && other.is_atomic) &&
           any_of(variables, [&](const Value* v) { return is_contained(other.variables, v); });
  }
};

SharedUse shared_use(Instruction& instruction) {
  SharedUse use;
  use.is_atomic = instruction.isAtomic();
  for (const MemoryAccess& access : memory_accesses(instruction)) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(access.address, objects, nullptr, /*MaxLookup=*/0);
    for (const Value* object : objects) {
      const auto* variable = dyn_cast<GlobalVariable>(object);
      if (variable == nullptr || !variable->hasAttribute(kSharedTag)) continue;
      use.variables.push_back(variable->isDeclaration() ? nullptr : variable);
      use.writes |= access.writes;
    }
  }
  return use;
}

using SharedUses = DenseMap<const Instruction*, SharedUse>;

bool holds_lanes_together(const Instruction& instruction) {
  const std::optional<Wait> wait = wait_kind(instruction);
  return wait && wait != Wait::kPoll && wait != Wait::kStride;
}

// True if a conflicting access can come before this one with no wait between them.
bool follows_conflict(const Instruction& access, const SharedUses& uses) {
  const SharedUse& use = uses.find(&access)->second;
  SmallPtrSet<const BasicBlock*, 16> seen;
  SmallVector<const Instruction*> path_ends{&access};
  while (!path_ends.empty()) {
    const Instruction* end = path_ends.pop_back_val();
    const Instruction* earlier = end->getPrevNode();
    for (; earlier != nullptr && !holds_lanes_together(*earlier);
         earlier = earlier->getPrevNode()) {
      const auto found = uses.find(earlier);
      if (earlier != &access && found != uses.end() && use.conflicts_with(found->second))
        return true;
    }
    if (earlier != nullptr) continue;
    for (const BasicBlock* predecessor : predecessors(end->getParent())) {
      if (seen.insert(predecessor).second) path_ends.push_back(predecessor->getTerminator());
    }
  }
  return false;
}

void separate_shared_accesses(Function& function) {
  SharedUses uses;
  for (Instruction& instruction : instructions(function)) {
    SharedUse use = shared_use(instruction);
    if (!use.variables.empty()) uses[&instruction] = std::move(use);
  }
  for (Instruction& instruction : instructions(function)) {
    if (uses.count(&instruction) != 0 && follows_conflict(instruction, uses)) {
      insert_wait(&instruction, Wait::kLockStep);
    }
  }
}

// The fences of __syncthreads() add nothing to its wait. Any other fence is also how a tile or a
// wave synchronises.
void place_at_fence(FenceInst& fence) {
  const abi::Scope scope = scope_of(fence);
  const bool is_within_block = scope != abi::Scope::kDevice;
  if (is_within_block &&
      (is_block_barrier(previous_real(fence)) || is_block_barrier(next_real(fence)))) {
    fence.eraseFromParent();
    return;
  }
  // x86 drops a fence whose scope it doesn't know. A block never leaves its core.
  fence.setSyncScopeID(is_within_block ? SyncScope::SingleThread : SyncScope::System);
  Value* operand = IRBuilder<>(&fence).getInt64(static_cast<uint64_t>(scope));
  insert_wait(fence.getNextNode(), Wait::kFence, operand)->setDebugLoc(fence.getDebugLoc());
}

// Threads take turns in these loops, unless the loop over a row can do that for them.
void interleave_strided_loops(Function& function, const LoopInfo& loops) {
  if (!is_kernel(function)) return;
  if (any_of(make_pointer_range(function), has_wait) || find_restartable_nest(function).empty()) {
    take_turns_in_strided_loops(loops);
  }
}

void place_waits_in(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* fence = dyn_cast<FenceInst>(&instruction)) {
      place_at_fence(*fence);
      continue;
    }
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    // A function that wasn't inlined may be called in a loop.
    if (is_polling_read(instruction) &&
        (!is_kernel(function) || (loop != nullptr && may_steer(instruction, *loop)))) {
      if (loop != nullptr && only_watches(*loop, instruction)) {
        insert_wait(&instruction, Wait::kIdle, memory_accesses(instruction).front().address);
        continue;
      }
      const bool is_idle = loop != nullptr && only_tells_time(*loop);
      insert_wait(&instruction, is_idle ? Wait::kIdle : Wait::kPoll);
    }
    if (is_call_to(instruction, kPollMarker)) {
      instruction.eraseFromParent();
    } else if (instruction.isVolatile() && !touches_only_stack(instruction)) {
      insert_wait(&instruction, Wait::kLockStep);
    }
  }
  separate_shared_accesses(function);
  interleave_strided_loops(function, loops);
}

}  // namespace

void place_waits(Module& module) {
  for (Function& function : module) {
    if (!function.isDeclaration()) place_waits_in(function);
  }
}

}  // namespace hit::compiler
