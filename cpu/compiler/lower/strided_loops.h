// Grid-stride loops: `for (i = first; i < n; i += blockDim.x * gridDim.x)`. A thread that ran one to
// its end would use a single word of each cache line that it fetched, so threads take its trips
// together, as they do on a GPU.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <vector>

namespace hit::compiler {

// Adds a wait to each that has none.
void take_turns_in_strided_loops(const llvm::LoopInfo& loops);

bool has_wait(const llvm::BasicBlock* block);

// A loop that a kernel can leave after any trip and come back to, by running from its
// start again: all that comes before the loop is free of effects.
struct RestartableLoop {
  struct Variable {
    llvm::PHINode* phi;
    llvm::Value* step;  // null if it isn't a counter
  };
  llvm::BasicBlock* header;
  llvm::BasicBlock* latch;
  llvm::BasicBlock* predecessor;
  std::vector<Variable> variables;
};

// The deepest strided loop that is restartable, after the loops around it; or none. Moves the
// computation of each step ahead of its loop.
std::vector<RestartableLoop> find_restartable_nest(llvm::Function& kernel);

}  // namespace hit::compiler
