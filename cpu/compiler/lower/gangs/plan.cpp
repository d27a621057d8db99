#include "compiler/lower/gangs/plan.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <map>

#include "compiler/lower/gangs/gang.h"
#include "compiler/lower/gangs/leaves.h"
#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// A gang tests each way out of a branch that parts it, and planning that takes quadratic time.
constexpr unsigned kMaxWaysOut = 256;

// A topological order in which each loop's blocks lie together, and so do those that a block
// dominates. A gang that skips a block thus skips all the uses of its values too.
class BlockSorter {
 public:
  explicit BlockSorter(Function& kernel) : dominators_(kernel), loops_(dominators_) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel)) {
      ranks_.try_emplace(block, ranks_.size());
    }
    Ranked beyond;
    add(&kernel.front(), nullptr, beyond);
  }

  const std::vector<BasicBlock*>& order() const { return order_; }

  // False for a cycle with several ways in, or for a loop that the optimiser couldn't simplify.
  bool has_only_simple_loops() const {
    const auto is_simple = [&](const Loop* loop) {
      return loop->isLoopSimplifyForm() && loop->isLCSSAForm(dominators_);
    };
    return all_of(loops_.getLoopsInPreorder(), is_simple) && all_of(order_, [&](BasicBlock* block) {
             return all_of(successors(block), [&](BasicBlock* next) {
               return ranks_.lookup(next) > ranks_.lookup(block) ||
                      dominators_.dominates(next, block);
             });
           });
  }

 private:
  using Ranked = std::map<unsigned, BasicBlock*>;

  // Adds what the block dominates within the loop, and leaves the rest in `beyond`.
  void add(BasicBlock* block, const Loop* loop, Ranked& beyond) {
    Ranked next;
    if (const Loop* own = loops_.getLoopFor(block); own != loop) {
      add(block, own, next);
    } else {
      order_.push_back(block);
      for (const DomTreeNode* child : dominators_.getNode(block)->children()) {
        next[ranks_.lookup(child->getBlock())] = child->getBlock();
      }
    }
    for (const auto& [rank, later] : next) {
      if (loop == nullptr || loop->contains(later)) {
        add(later, loop, beyond);
      } else {
        beyond[rank] = later;
      }
    }
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  DenseMap<const BasicBlock*, unsigned> ranks_;
  std::vector<BasicBlock*> order_;
};

bool has_vector_form(const Instruction& instruction, const Shapes& shapes) {
  if (instruction.isTerminator()) {
    return isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(instruction);
  }
  if (shapes.of(&instruction).is_uniform()) return true;
  const auto* store = dyn_cast<StoreInst>(&instruction);
  Type* type = store != nullptr ? store->getValueOperand()->getType() : instruction.getType();
  return type->isVoidTy() || has_leaves(type);
}

}  // namespace

Plan::Plan(Function& kernel, unsigned gang_size) : shapes_(gang_size) {
  const BlockSorter sorter(kernel);
  is_ordered_ =
      sorter.has_only_simple_loops() && sorter.order().size() == kernel.size() &&
      all_of(kernel, [](const BasicBlock& block) { return succ_size(&block) <= kMaxWaysOut; });
  if (!is_ordered_) return;
  for (BasicBlock* block : sorter.order()) {
    numbers_[block] = blocks_.size();
    blocks_.push_back({block});
  }
  for (Block& block : reverse(blocks_)) {
    block.only_leaves =
        !isa<UnreachableInst>(block.source->getTerminator()) &&
        none_of(*block.source, [](const Instruction& i) { return i.mayHaveSideEffects(); }) &&
        all_of(successors(block.source),
               [&](const BasicBlock* next) { return blocks_[number_of(next)].only_leaves; });
  }

  // Shapes decide which branches part lanes, and those decide the shapes of phis.
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block& block : blocks_) {
      if (block.only_leaves) continue;
      for (const Instruction& instruction : *block.source) changed |= shapes_.update(instruction);
    }
    if (changed) continue;
    for (Block& block : blocks_) block = {block.source, block.only_leaves};
    for (bool grew = true; grew;) {
      grew = false;
      for (const Block& block : blocks_) grew |= !block.only_leaves && follow_branches(block);
    }
    for (const Block& block : blocks_) {
      for (BasicBlock* next : successors(block.source)) {
        if (block.pending.count(number_of(next)) == 0) continue;
        for (const PHINode& phi : next->phis()) changed |= shapes_.make_varying(phi);
      }
    }
  }
}

Plan::Numbers Plan::pending_after(const Block& block, ArrayRef<BasicBlock*> successors) const {
  Numbers pending = block.pending;
  for (const BasicBlock* next : successors) {
    if (!blocks_[number_of(next)].only_leaves) pending.insert(number_of(next));
  }
  return pending;
}

bool Plan::follow_branches(const Block& block) {
  bool grew = block.is_tested && go_to_first(block.pending, nullptr);
  const SmallVector<BasicBlock*> nexts(successors(block.source));
  if (parts_lanes(block)) return go_to_first(pending_after(block, nexts), nullptr) || grew;
  for (BasicBlock* next : nexts) grew |= go_to_first(pending_after(block, next), next);
  return grew;
}

bool Plan::go_to_first(Numbers pending, const BasicBlock* surely_reached) {
  if (pending.empty()) return false;
  Block& first = blocks_[*pending.begin()];
  pending.erase(pending.begin());
  const auto before = std::pair(first.pending.size(), first.is_tested);
  first.pending.insert(pending.begin(), pending.end());
  if (first.source != surely_reached) first.is_tested = first.is_awaited = true;
  for (const unsigned number : pending) blocks_[number].is_awaited = true;
  return before != std::pair(first.pending.size(), first.is_tested);
}

bool Plan::is_sound() const {
  if (!is_ordered_ || blocks_.front().only_leaves) return false;
  const Value* latest_wait = nullptr;
  for (const Block& block : blocks_) {
    if (block.only_leaves) continue;
    for (const Instruction& instruction : *block.source) {
      if (!has_vector_form(instruction, shapes_)) return false;
      if (const std::optional<abi::Wait> wait = wait_kind(instruction)) {
        // Lanes that are elsewhere would have to go on while these wait, perhaps to another barrier.
        if (is_barrier(*wait) && !block.pending.empty()) return false;
        latest_wait = &instruction;
      } else if (const Value* read = wait_read_by(instruction)) {
        // The next wait overwrites what was brought to this one.
        if (read != latest_wait) return false;
      }
    }
  }
  return true;
}

}  // namespace hit::compiler
