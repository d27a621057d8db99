// The order in which a gang runs a kernel's basic blocks.
//
// Each block has a mask of the lanes that have come to it. A gang always runs the first block that
// has any, so lanes that part at a branch meet again where their ways do, as on a GPU. The plan knows
// which blocks may have lanes at each point. Where only one may, the branch remains a plain jump.
#pragma once

#include <llvm/IR/Function.h>

#include <set>
#include <vector>

#include "compiler/lower/gangs/shapes.h"

namespace hit::compiler {

// The kernel's loops must be in LLVM's simplified and closed forms.
class Plan {
 public:
  using Numbers = std::set<unsigned>;  // of blocks

  struct Block {
    llvm::BasicBlock* source;
    bool only_leaves = false;  // lanes that come here have no further effect, and are dropped
    Numbers pending{};         // the later blocks at which lanes may wait while this one runs
    bool is_tested = false;    // the gang may come to it with no lanes
    bool is_awaited = false;   // it is tested, or pending at some other block
  };

  Plan(llvm::Function& kernel, unsigned gang_size);

  // False if a gang might not do as its threads would.
  bool is_sound() const;

  const Shapes& shapes() const { return shapes_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  unsigned number_of(const llvm::BasicBlock* block) const { return numbers_.lookup(block); }

  bool parts_lanes(const Block& block) const {
    return !shapes_.of(block.source->getTerminator()).is_uniform();
  }
  // The blocks that may have lanes once this one has sent its own to these successors.
  Numbers pending_after(const Block& block, llvm::ArrayRef<llvm::BasicBlock*> successors) const;

 private:
  bool follow_branches(const Block& block);
  bool go_to_first(Numbers pending, const llvm::BasicBlock* surely_reached);

  Shapes shapes_;
  std::vector<Block> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> numbers_;
  bool is_ordered_ = true;
};

}  // namespace hit::compiler
