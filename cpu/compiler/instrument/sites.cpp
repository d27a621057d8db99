#include "compiler/instrument/sites.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace hit::compiler {

using namespace llvm;
using abi::Access;

namespace {

// Where a value that was read goes.
struct Influence {
  SmallVector<const BasicBlock*> branches;
  bool is_stored = false;
  bool is_expected = false;  // by an atomic swap
};

Influence influence_of(const Instruction& read) {
  constexpr size_t kMaxValues = 256;
  Influence influence;
  SmallPtrSet<const Value*, 16> seen;
  SmallVector<const Value*> derived{&read};
  while (!derived.empty() && seen.size() < kMaxValues) {
    const Value* value = derived.pop_back_val();
    for (const User* user : value->users()) {
      const Value* next = user;
      if (const auto* store = dyn_cast<StoreInst>(user)) {
        if (store->getValueOperand() != value) continue;
        influence.is_stored = true;
        next = dyn_cast<AllocaInst>(getUnderlyingObject(store->getPointerOperand()));
      } else if (isa<BranchInst, SwitchInst>(user)) {
        influence.branches.push_back(cast<Instruction>(user)->getParent());
      } else if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(user)) {
        influence.is_expected |= swap->getCompareOperand() == value;
      } else if (isa<ReturnInst>(user)) {
        influence.is_stored = true;
      } else if (isa<LoadInst>(user) && !isa<AllocaInst>(getUnderlyingObject(value)) &&
                 !is_call_to(*getUnderlyingObject(value), kWaitMarker)) {
        continue;
      }
      if (next != nullptr && seen.insert(next).second) derived.push_back(next);
    }
  }
  return influence;
}

bool is_same_on_each_trip(const Value* value, const Loop& loop, int depth = 0) {
  constexpr int kMaxDepth = 8;
  if (loop.isLoopInvariant(value)) return true;
  const auto* instruction = cast<Instruction>(value);
  if (depth == kMaxDepth || isa<PHINode>(instruction) || instruction->mayWriteToMemory())
    return false;
  if (const auto* load = dyn_cast<LoadInst>(instruction)) {
    const auto changes_it = [&](const User* user) {
      return isa<StoreInst>(user) && loop.contains(cast<Instruction>(user));
    };
    if (any_of(load->getPointerOperand()->users(), changes_it)) return false;
  }
  return all_of(instruction->operands(), [&](const Value* operand) {
    return is_same_on_each_trip(operand, loop, depth + 1);
  });
}

// As in `while (*flag == 0) usleep(1);`, where a test that launches and checks would do more.
bool only_passes_time(const Loop& loop) {
  return all_of(loop.blocks(), [](const BasicBlock* block) {
    return all_of(*block, [](const Instruction& instruction) {
      const auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr || isa<IntrinsicInst>(call)) return true;
      const StringRef name = call->getCalledOperand()->getName();
      return name.contains("sleep") || name.contains("yield") || name.contains("clock") ||
             name == "time" || name == "__errno_location";
    });
  });
}

// The loop that a read at one address decides whether to leave, if any.
const Loop* loop_awaiting(Instruction& read, const Influence& influence, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(read.getParent());
  if (loop == nullptr) return nullptr;
  const auto leaves = [&](const BasicBlock* block) {
    return loop->contains(block) && loop->isLoopExiting(block);
  };
  const Value* address = memory_accesses(read).front().address;
  return any_of(influence.branches, leaves) && is_same_on_each_trip(address, *loop) ? loop
                                                                                    : nullptr;
}

bool is_idle_wait(Instruction& read, const LoopInfo& loops) {
  if (loops.getLoopFor(read.getParent()) == nullptr) return false;
  const Loop* loop = loop_awaiting(read, influence_of(read), loops);
  return loop != nullptr && only_passes_time(*loop);
}

// The optimiser puts a copy of a loop's test before the loop, which may be all that ever runs.
bool is_first_test_of_idle_wait(Instruction& read, const LoopInfo& loops) {
  auto* load = dyn_cast<LoadInst>(&read);
  if (load == nullptr || isa<ConstantData>(load->getPointerOperand())) return false;
  return any_of(load->getPointerOperand()->users(), [&](User* user) {
    auto* twin = dyn_cast<LoadInst>(user);
    return twin != nullptr && twin != load && twin->getDebugLoc() == load->getDebugLoc() &&
           twin->getFunction() == load->getFunction() && is_idle_wait(*twin, loops);
  });
}

// As in `old = *p` before a loop of atomicCAS, or `if (v > *p) atomicMax(p, v)`. An outdated value
// does no harm there.
bool prepares_atomic_update(const Instruction& instruction, const DominatorTree& dominators) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (load == nullptr || isa<ConstantData>(load->getPointerOperand())) return false;
  return any_of(load->getPointerOperand()->users(), [&](const User* user) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(user)) return false;
    const auto* update = cast<Instruction>(user);
    if (update->getFunction() != load->getFunction() || !dominators.dominates(load, update))
      return false;
    const Influence influence = influence_of(*load);
    return influence.is_expected || any_of(influence.branches, [&](const BasicBlock* branch) {
             return dominators.properlyDominates(branch, update->getParent());
           });
  });
}

// Any other update makes progress of its own, as taking the next item of a queue does.
bool may_wait_for_others(const Instruction& read, uint16_t flags) {
  const auto* update = dyn_cast<AtomicRMWInst>(&read);
  return leaves_memory_unchanged(read) || (flags & Access::kClaims) != 0 ||
         (update != nullptr && update->getOperation() == AtomicRMWInst::Xchg);
}

// As the first read in `s = *p; while (s == 0) s = *p;` does.
bool starts_wait(const Instruction& read, const Influence& influence, const LoopInfo& loops) {
  return any_of(influence.branches, [&](const BasicBlock* branch) {
    const Loop* loop = loops.getLoopFor(branch);
    return loop != nullptr && !loop->contains(&read) && loop->isLoopExiting(branch) &&
           any_of(loop->blocks(), [](const BasicBlock* block) {
             return any_of(*block,
                           [](const Instruction& i) { return isa<LoadInst>(i) && i.isVolatile(); });
           });
  });
}

AtomicOrdering ordering_of(const Instruction& atomic) {
  if (const auto* load = dyn_cast<LoadInst>(&atomic)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&atomic)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&atomic)) return update->getOrdering();
  return cast<AtomicCmpXchgInst>(atomic).getMergedOrdering();
}

uint16_t atomic_flags(const Instruction& atomic) {
  uint16_t flags = Access::kAtomic;
  if (scope_of(atomic) != abi::Scope::kDevice) flags |= Access::kBlockScope;
  if (isStrongerThanMonotonic(ordering_of(atomic))) flags |= Access::kFences;
  const auto* swap = dyn_cast<AtomicCmpXchgInst>(&atomic);
  if (swap != nullptr && isa<Constant>(swap->getCompareOperand())) flags |= Access::kClaims;
  return flags;
}

// The last block that is passed on the way to every use.
BasicBlock* block_before_uses(Instruction& value, const DominatorTree& dominators) {
  BasicBlock* common = nullptr;
  for (const Use& use : value.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    BasicBlock* block = isa<PHINode>(user)    ? cast<PHINode>(user)->getIncomingBlock(use)
                        : isa<CastInst>(user) ? block_before_uses(*user, dominators)
                                              : user->getParent();
    common = common != nullptr ? dominators.findNearestCommonDominator(common, block) : block;
  }
  return common != nullptr ? common : value.getParent();
}

bool may_order_threads(const Instruction& instruction) {
  if (const auto wait = wait_kind(instruction)) return wait != abi::Wait::kLockStep;
  return instruction.isAtomic() || instruction.isVolatile() ||
         (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
          instruction.mayWriteToMemory());
}

// True if the ways from `from` to `to` are short, order no threads, and reach `to` only once.
bool is_plain_way(const BasicBlock& from, const BasicBlock& to) {
  constexpr size_t kMaxBlocks = 16;
  SmallPtrSet<const BasicBlock*, kMaxBlocks> seen;
  SmallVector<const BasicBlock*> pending(predecessors(&to));
  while (!pending.empty()) {
    const BasicBlock* block = pending.pop_back_val();
    if (block == &from || !seen.insert(block).second) continue;
    if (block == &to || seen.size() > kMaxBlocks || any_of(*block, may_order_threads)) return false;
    append_range(pending, predecessors(block));
  }
  return true;
}

}  // namespace

Instruction* first_need_of(Instruction& read, const DominatorTree& dominators) {
  if (!isa<LoadInst>(read) || !cast<LoadInst>(read).isSimple()) return nullptr;
  BasicBlock* own = read.getParent();
  BasicBlock* need = block_before_uses(read, dominators);
  if (need == own || std::any_of(read.getIterator(), own->end(), may_order_threads)) return nullptr;
  while (need != own && !is_plain_way(*own, *need)) need = dominators[need]->getIDom()->getBlock();
  return need != own ? &*need->getFirstInsertionPt() : nullptr;
}

uint16_t access_flags(Instruction& instruction, const DominatorTree& dominators,
                      const LoopInfo& loops, Side side) {
  uint16_t flags = instruction.isAtomic()                      ? atomic_flags(instruction)
                   : instruction.hasMetadata(kFromAssemblyTag) ? Access::kAtomic
                   : instruction.isVolatile()                  ? Access::kVolatile
                                                               : 0;
  if (instruction.use_empty() || isa<CallBase>(instruction)) return flags;
  if (flags == 0 && side == Side::kDevice && prepares_atomic_update(instruction, dominators)) {
    return Access::kAtomic;
  }
  if (flags == 0) {
    const bool waits = side == Side::kHost && (is_idle_wait(instruction, loops) ||
                                               is_first_test_of_idle_wait(instruction, loops));
    return waits ? Access::kVolatile | Access::kLearns | Access::kPolls | Access::kSpins : 0;
  }
  const Influence influence = influence_of(instruction);
  const Loop* loop = loop_awaiting(instruction, influence, loops);
  flags |= Access::kLearns;
  if (loop != nullptr && may_wait_for_others(instruction, flags))
    return flags | Access::kPolls | Access::kSpins;
  // A volatile value that is stored is data, as in a maximum, even if it is compared too.
  const bool decides = !influence.branches.empty();
  const bool polls = side == Side::kHost || ((flags & Access::kAtomic) != 0
                                                 ? decides || influence.is_stored
                                                 : (decides && !influence.is_stored) ||
                                                       starts_wait(instruction, influence, loops));
  return polls ? flags | Access::kPolls : flags;
}

Constant* Sites::describe(const Instruction& instruction, uint16_t flags, Align alignment) {
  constexpr uint64_t kMaxAlignment = 16;  // No GPU asks for more.
  const DILocation* location = instruction.getDebugLoc();
  Constant*& trace = by_location_[location];
  if (trace == nullptr || location == nullptr) {
    const std::string text = source_trace(instruction);
    Constant*& shared = by_text_[text];
    trace = shared = shared != nullptr ? shared : add_string(module_, text);
  }
  IRBuilder<> builder(module_.getContext());
  Constant* fields =
      ConstantStruct::getAnon({trace, builder.getInt32(0), builder.getInt16(flags),
                               builder.getInt16(std::min(alignment.value(), kMaxAlignment))});
  auto* access =
      new GlobalVariable(module_, fields->getType(), false, GlobalValue::PrivateLinkage, fields);
  access->setAlignment(Align(alignof(Access)));
  return access;
}

}  // namespace hit::compiler
