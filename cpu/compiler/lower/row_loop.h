// A kernel that never waits runs a whole row of threads in one call, as a loop that LLVM can
// vectorise.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/lower/strided_loops.h"

namespace hit::compiler {

struct Row {
  llvm::BasicBlock* body;  // where a thread starts
  llvm::Value* count;
  llvm::Value* place;        // the kernel's copy of abi::Place, which holds the first thread's
  llvm::Value* known_place;  // the executor's, if it is to be kept up to date
  // All of the row's threads take these loops' first trip, then all take the second, and so on.
  llvm::ArrayRef<RestartableLoop> nest;
};

// The builder is at the end of the function's first block, which has no terminator yet.
void loop_over_row(llvm::IRBuilderBase& builder, const Row& row);

}  // namespace hit::compiler
