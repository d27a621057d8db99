#include "compiler/lower/strided_loops.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Dominators.h>

#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

bool hoist(Value& value, const Loop& loop) {
  if (loop.isLoopInvariant(&value)) return true;
  auto& instruction = cast<Instruction>(value);
  const bool can_move =
      is_repeatable(instruction) && !isa<PHINode>(instruction) && !instruction.isIntDivRem();
  if (!can_move ||
      !all_of(instruction.operands(), [&](Value* operand) { return hoist(*operand, loop); })) {
    return false;
  }
  move_before(instruction, *loop.getLoopPredecessor()->getTerminator());
  return true;
}

bool derives_from_block(const Value& value, int depth = 12) {
  if (is_call_to(value, kBlockMarker)) return true;
  const auto* instruction = dyn_cast<Instruction>(&value);
  return depth > 0 && instruction != nullptr && !isa<PHINode>(instruction) &&
         is_repeatable(*instruction) && any_of(instruction->operands(), [&](const Value* operand) {
           return derives_from_block(*operand, depth - 1);
         });
}

bool is_restartable(const Loop& loop, const LoopInfo& loops) {
  df_iterator_default_set<BasicBlock*> latches;  // the way to the loop takes no back edge
  const Loop* inner = nullptr;
  for (const Loop* level = &loop; level != nullptr; inner = level, level = level->getParentLoop()) {
    BasicBlock* latch = level->getLoopLatch();
    if (latch == nullptr || level->getLoopPredecessor() == nullptr ||
        count(successors(latch), level->getHeader()) != 1 ||
        (inner != nullptr && inner->contains(latch))) {
      return false;
    }
    latches.insert(latch);
  }
  return all_of(inverse_depth_first_ext(loop.getLoopPredecessor(), latches),
                [&](const BasicBlock* block) {
                  const Loop* around = loops.getLoopFor(block);
                  return (around == nullptr || around->contains(loop.getParentLoop())) &&
                         all_of(*block, is_repeatable);
                });
}

// Null unless the counter gains or loses the same on each trip.
Value* constant_step(PHINode& counter, const Loop& loop) {
  const auto* next =
      dyn_cast<BinaryOperator>(counter.getIncomingValueForBlock(loop.getLoopLatch()));
  if (next == nullptr || !counter.getType()->isIntegerTy() || next->getOperand(0) != &counter)
    return nullptr;
  const bool adds = next->getOpcode() == Instruction::Add || next->getOpcode() == Instruction::Sub;
  return adds && hoist(*next->getOperand(1), loop) ? next->getOperand(1) : nullptr;
}

// True if a counter's step derives from the size of the block or the grid.
bool is_strided(const Loop& loop) {
  const BasicBlock* latch = loop.getLoopLatch();
  return latch != nullptr && any_of(loop.getHeader()->phis(), [&](const PHINode& counter) {
           const Value* incoming = counter.getIncomingValueForBlock(latch);
           // A counter that is narrower than its step passes through casts.
           if (const auto* narrowed = dyn_cast<TruncInst>(incoming))
             incoming = narrowed->getOperand(0);
           const auto* next = dyn_cast<BinaryOperator>(incoming);
           return next != nullptr && counter.getType()->isIntegerTy() &&
                  (next->getOpcode() == Instruction::Add ||
                   next->getOpcode() == Instruction::Sub) &&
                  any_of(next->operands(),
                         [](const Value* step) { return derives_from_block(*step); });
         });
}

}  // namespace

bool has_wait(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& i) { return wait_kind(i).has_value(); });
}

void take_turns_in_strided_loops(const LoopInfo& loops) {
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (is_strided(*loop) && none_of(loop->blocks(), has_wait)) {
      insert_wait(&*loop->getHeader()->getFirstInsertionPt(), abi::Wait::kStride);
    }
  }
}

std::vector<RestartableLoop> find_restartable_nest(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const Loop* deepest = nullptr;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const bool is_deeper = deepest == nullptr || loop->getLoopDepth() > deepest->getLoopDepth();
    if (is_deeper && is_strided(*loop) && is_restartable(*loop, loops)) deepest = loop;
  }
  std::vector<RestartableLoop> nest;
  for (const Loop* loop = deepest; loop != nullptr; loop = loop->getParentLoop()) {
    RestartableLoop found{loop->getHeader(), loop->getLoopLatch(), loop->getLoopPredecessor(), {}};
    for (PHINode& phi : found.header->phis()) {
      found.variables.push_back({&phi, constant_step(phi, *loop)});
    }
    nest.insert(nest.begin(), std::move(found));
  }
  return nest;
}

}  // namespace hit::compiler
