// How a thread that has no fiber tells the loop over a wave's lanes where it has stopped.
#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

namespace hit::compiler {

// The calls of abi::Host::suspend.
std::vector<llvm::CallInst*> suspensions_of(llvm::Function& function);

// Hands that call's site and operand to the loop. The caller then puts a return in its place.
void leave_site_and_operand(llvm::CallInst& suspension);

}  // namespace hit::compiler
