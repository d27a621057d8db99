// Up to HIP 6, `==` of vector types recurses over the elements. Any call that is left keeps a kernel
// from running as gangs, and keeps its constants from being folded.
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// Bounds the code that one call may turn into.
constexpr unsigned kMaxUnfoldedInstructions = 300;

// Inlining then sees the constants among the arguments, and drops the branches that they rule out.
void put_variables_in_registers(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.front()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && isAllocaPromotable(variable)) variables.push_back(variable);
  }
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

void unfold(CallBase& outermost, const Function& callee) {
  unsigned calls_left = kMaxUnfoldedInstructions / callee.getInstructionCount();
  for (SmallVector<CallBase*> calls{&outermost}; !calls.empty() && calls_left > 0;) {
    CallBase* call = calls.pop_back_val();
    if (call->getCalledFunction() != &callee ||
        none_of(call->args(), [](const Value* argument) { return isa<ConstantInt>(argument); })) {
      continue;
    }
    InlineFunctionInfo inlined;
    if (InlineFunction(*call, inlined).isSuccess()) append_range(calls, inlined.InlinedCallSites);
    --calls_left;
  }
}

}  // namespace

void unfold_recursion(Module& module) {
  for (Function& function : module) {
    if (!function.hasFnAttribute(Attribute::AlwaysInline)) continue;
    bool calls_itself = false;
    SmallVector<CallBase*> from_outside;
    for (const Use& use : function.uses()) {
      auto* call = dyn_cast<CallBase>(use.getUser());
      if (call == nullptr || !call->isCallee(&use)) continue;
      if (call->getFunction() == &function) {
        calls_itself = true;
      } else {
        from_outside.push_back(call);
      }
    }
    if (!calls_itself) continue;
    put_variables_in_registers(function);
    for (CallBase* call : from_outside) unfold(*call, function);
  }
}

}  // namespace hit::compiler
