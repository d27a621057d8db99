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
  instruction.moveBefore(loop.getLoopPredecessor()->getTerminator());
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
  return all_of(inverse_depth_first(loop.getLoopPredecessor()), [&](const BasicBlock* block) {
    return loops.getLoopFor(block) == nullptr && all_of(*block, is_repeatable);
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

}  // namespace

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
                  derives_from_block(*next->getOperand(1));
         });
}

std::optional<RestartableLoop> find_restartable_loop(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops) {
    if (!is_strided(*loop) || loop->getLoopPredecessor() == nullptr ||
        !is_restartable(*loop, loops))
      continue;
    if (count(successors(loop->getLoopLatch()), loop->getHeader()) != 1) continue;
    RestartableLoop found{loop->getHeader(), loop->getLoopLatch(), loop->getLoopPredecessor(), {}};
    for (PHINode& phi : found.header->phis())
      found.variables.push_back({&phi, constant_step(phi, *loop)});
    return found;
  }
  return std::nullopt;
}

}  // namespace hit::compiler
