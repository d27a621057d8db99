// A gang keeps a struct or a short vector as one vector for each number in it: its leaves.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace hit::compiler {

using Leaves = llvm::SmallVector<llvm::Value*, 4>;

struct Leaf {
  llvm::Type* type;
  uint64_t offset;
};

// False for a large aggregate, or for numbers such as halves, which x86's vectors serve badly.
bool has_leaves(llvm::Type* type);
llvm::SmallVector<Leaf, 4> leaves_of(llvm::Type* type, const llvm::DataLayout& layout);
// Where the leaves of an aggregate's member begin.
size_t first_leaf(llvm::Type* type, llvm::ArrayRef<unsigned> indices);

// These two work on one thread's value.
Leaves take_apart(llvm::IRBuilderBase& builder, llvm::Value* value);
llvm::Value* put_together(llvm::IRBuilderBase& builder, llvm::Type* type,
                          llvm::ArrayRef<llvm::Value*> leaves);

}  // namespace hit::compiler
