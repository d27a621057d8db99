// The lanes of a gang that are active in one basic block, and ways to act for just those.
#pragma once

#include "compiler/lower/gangs/values.h"

namespace hit::compiler {

class ActiveLanes {
 public:
  // At least one lane of the mask is set. `frame` is the gang's.
  ActiveLanes(llvm::IRBuilderBase& builder, GangValues& values, const GangTarget& target,
              llvm::Value* frame, llvm::Value* mask)
      : builder(builder), values(values), target(target), mask(mask), frame_(frame) {}

  llvm::Value* bits(llvm::Value* flags);  // as an i64
  llvm::Value* those_with(llvm::Value* condition);
  llvm::Value* or_else(llvm::Value* vector, llvm::Value* for_inactive);

  // Writes a member of the abi::Gang.
  void note(size_t offset, llvm::Value* value);
  // This comes before whatever may fault or wait.
  void note_active();

  // Runs the instruction itself for each lane in turn. `adjust` may change that copy.
  Leaves one_by_one(llvm::Instruction& instruction,
                    llvm::function_ref<void(llvm::Instruction&)> adjust = nullptr);
  Leaves choose(llvm::Value* is_usual, llvm::function_ref<Leaves()> usual,
                llvm::function_ref<Leaves()> otherwise);

  llvm::IRBuilderBase& builder;
  GangValues& values;
  const GangTarget& target;
  llvm::Value* const mask;

 private:
  llvm::BasicBlock* new_block();
  llvm::Value* noted_address(llvm::Value* lane);

  llvm::Value* frame_;
  bool is_noted_ = false;
};

// accesses.cpp: for a load or a store whose address or value isn't uniform.
Leaves access_memory(ActiveLanes& lanes, llvm::Instruction& access);

// waits.cpp: each returns what stands for the call, which is a wait or one of kReadMarker.
llvm::Value* wait_as_gang(ActiveLanes& lanes, llvm::CallInst& wait);
llvm::Value* read_from_wait(ActiveLanes& lanes, llvm::CallInst& read);

// effects.cpp: for any instruction but a phi or a terminator.
void run_in_gang(ActiveLanes& lanes, llvm::Instruction& instruction);

}  // namespace hit::compiler
