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

// Bounds how much of the recursive function's own code one call may turn into.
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

// False if a call is left.
bool unfold(CallBase& outermost) {
  const Function* callee = outermost.getCalledFunction();
  unsigned allowance = kMaxUnfoldedInstructions / callee->getInstructionCount();
  for (SmallVector<CallBase*> calls{&outermost}; !calls.empty();) {
    CallBase* call = calls.pop_back_val();
    if (call->getCalledFunction() != callee) continue;
    InlineFunctionInfo inlined;
    if (allowance-- == 0 || !InlineFunction(*call, inlined).isSuccess()) return false;
    append_range(calls, inlined.InlinedCallSites);
  }
  return true;
}

// Tries it out in a function of its own.
bool unfolds_to_end(CallBase& call) {
  Function& callee = *call.getCalledFunction();
  Function* trial =
      Function::Create(call.getFunctionType(), GlobalValue::InternalLinkage, "", call.getModule());
  SmallVector<Value*> arguments;
  for (Argument& unknown : trial->args()) {
    Value* given = call.getArgOperand(unknown.getArgNo());
    arguments.push_back(isa<ConstantInt>(given) ? given : &unknown);
  }
  IRBuilder<> builder(BasicBlock::Create(call.getContext(), "", trial));
  CallInst* copy = builder.CreateCall(&callee, arguments);
  builder.CreateUnreachable();
  const bool ends = unfold(*copy);
  trial->eraseFromParent();
  return ends;
}

}  // namespace

void unfold_recursion(Module& module) {
  for (Function& function : module) {
    if (!function.hasFnAttribute(Attribute::AlwaysInline)) continue;
    bool calls_itself = false;
    SmallVector<CallBase*> from_outside;
    for (const Use& use : function.uses()) {
      auto* call = dyn_cast<CallBase>(use.getUser());
      if (call == nullptr || !call->isCallee(&use) || call->getCalledFunction() == nullptr)
        continue;
      if (call->getFunction() == &function) {
        calls_itself = true;
      } else {
        from_outside.push_back(call);
      }
    }
    if (!calls_itself) continue;
    put_variables_in_registers(function);
    for (CallBase* call : from_outside) {
      if (unfolds_to_end(*call)) unfold(*call);
    }
  }
}

}  // namespace hit::compiler
