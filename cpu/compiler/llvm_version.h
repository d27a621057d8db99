// Everything that differs between the versions of LLVM that we build with, 15 to 22.
//
// AMD ships snapshots from between two releases, whose version number says little. So nothing here
// tests that number: each difference is met by a form that all versions have, or by asking LLVM.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Intrinsics.h>

namespace hit::compiler {

// The attributes that limit which memory a function touches. LLVM 16 made them one.
inline llvm::SmallVector<llvm::Attribute::AttrKind> memory_attributes() {
  llvm::SmallVector<llvm::Attribute::AttrKind> kinds;
  for (const char* name : {"memory", "readnone", "readonly", "writeonly", "argmemonly",
                           "inaccessiblememonly", "inaccessiblemem_or_argmemonly"}) {
    const llvm::Attribute::AttrKind kind = llvm::Attribute::getAttrKindFromName(name);
    if (kind != llvm::Attribute::None) kinds.push_back(kind);
  }
  return kinds;
}

// Gives an empty function the blocks of another. Function::splice came with LLVM 16.
inline void move_body(llvm::Function& from, llvm::Function& to) {
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(from)) {
    block.removeFromParent();
    block.insertInto(&to);
  }
}

// LLVM 20 takes a position only as an iterator, and LLVM 15 only with its block.
inline void move_before(llvm::Instruction& moved, llvm::Instruction& place) {
  moved.moveBefore(*place.getParent(), place.getIterator());
}

// Up to LLVM 18, debug information lies among the instructions.
inline const llvm::Instruction* previous_real(const llvm::Instruction& instruction) {
  const llvm::Instruction* previous = instruction.getPrevNode();
  while (previous != nullptr && previous->isDebugOrPseudoInst()) previous = previous->getPrevNode();
  return previous;
}

inline const llvm::Instruction* next_real(const llvm::Instruction& instruction) {
  const llvm::Instruction* next = instruction.getNextNode();
  while (next != nullptr && next->isDebugOrPseudoInst()) next = next->getNextNode();
  return next;
}

// LLVM 18 added an operand for the coroutine's results.
inline void end_coroutine(llvm::IRBuilderBase& builder, llvm::Value* frame) {
  llvm::LLVMContext& context = builder.getContext();
  llvm::SmallVector<llvm::Value*> operands{frame, builder.getFalse(),
                                           llvm::ConstantTokenNone::get(context)};
  operands.resize(llvm::Intrinsic::getType(context, llvm::Intrinsic::coro_end)->getNumParams());
  builder.CreateIntrinsic(llvm::Intrinsic::coro_end, llvm::ArrayRef<llvm::Type*>(), operands);
}

}  // namespace hit::compiler
