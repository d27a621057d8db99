// A kernel whose waits are all in its own body becomes one of LLVM's coroutines. A thread is then a
// few dozen bytes rather than a stack, and resuming it is a call rather than a switch of fibers.
#include <llvm/IR/Intrinsics.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"
#include "compiler/lower/turns.h"

namespace hit::compiler {

using namespace llvm;

namespace {

bool can_be_coroutine(const Kernel& kernel) {
  const auto has_variable_size = [](const Instruction& instruction) {
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    return variable != nullptr && !variable->isStaticAlloca();
  };
  return (kernel.flags & abi::KernelRecord::kWaits) != 0 && !kernel.waits_in_calls &&
         kernel.gang_size == 0 && none_of(instructions(*kernel.function), has_variable_size);
}

void make_coroutine(Function& entry) {
  LLVMContext& context = entry.getContext();
  entry.addFnAttr(Attribute::PresplitCoroutine);
  std::vector<Instruction*> returns;
  for (Instruction& instruction : instructions(entry)) {
    if (isa<ReturnInst>(instruction)) returns.push_back(&instruction);
  }

  // The variables stay in the first block, where LLVM looks for them.
  for (Instruction& instruction : make_early_inc_range(entry.front())) {
    if (isa<AllocaInst>(instruction) && instruction.getPrevNode() != nullptr) {
      move_before(instruction, entry.front().front());
    }
  }
  IRBuilder<> builder(&*find_if_not(entry.front(), [](auto& i) { return isa<AllocaInst>(i); }));
  const auto call = [&](Intrinsic::ID id, ArrayRef<Value*> arguments, ArrayRef<Type*> types = {}) {
    return builder.CreateIntrinsic(id, types, arguments);
  };
  Value* null = ConstantPointerNull::get(builder.getPtrTy());
  // Unused, but LLVM expects a coroutine with C++ debug information to have one.
  Value* promise = builder.CreateAlloca(builder.getInt8Ty());
  Value* id = call(Intrinsic::coro_id, {builder.getInt32(0), promise, null, null});
  Value* slot = field_address(builder, entry.getArg(0), offsetof(abi::Thread, frame));
  Value* lacks_frame = builder.CreateIsNull(builder.CreateLoad(builder.getPtrTy(), slot));
  Instruction* body = &*builder.GetInsertPoint();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(lacks_frame, body, false));
  builder.CreateStore(
      call_host(builder, offsetof(abi::Host, allocate_frame), builder.getPtrTy(),
                {entry.getArg(0), call(Intrinsic::coro_size, {}, builder.getInt64Ty()),
                 call(Intrinsic::coro_align, {}, builder.getInt64Ty())}),
      slot);
  builder.SetInsertPoint(body);
  Value* frame = call(Intrinsic::coro_begin, {id, builder.CreateLoad(builder.getPtrTy(), slot)});
  builder.CreateStore(frame, slot);  // LLVM takes the frame for new memory, which must escape

  BasicBlock* leave = BasicBlock::Create(context, "", &entry);
  builder.SetInsertPoint(leave);
  end_coroutine(builder, frame);
  builder.CreateRetVoid();
  for (Instruction* exit : returns) {
    IRBuilder<>(exit).CreateBr(leave);
    exit->eraseFromParent();
  }

  for (CallInst* suspension : suspensions_of(entry)) {
    leave_site_and_operand(*suspension);
    BasicBlock* before = suspension->getParent();
    BasicBlock* after = before->splitBasicBlock(suspension);
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    Value* outcome =
        call(Intrinsic::coro_suspend, {ConstantTokenNone::get(context), builder.getFalse()});
    builder.CreateSwitch(outcome, leave)->addCase(builder.getInt8(0), after);
    suspension->eraseFromParent();
  }
}

}  // namespace

void make_coroutines(Module& module, std::vector<Kernel>& kernels) {
  for (Kernel& kernel : kernels) {
    if (!can_be_coroutine(kernel)) continue;
    make_coroutine(*kernel.function);
    kernel.is_coroutine = true;
  }
  // The optimiser might take a suspension to leave a file's private variables unchanged.
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isConstant() || !variable.hasLocalLinkage() || !variable.hasName()) continue;
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setVisibility(GlobalValue::HiddenVisibility);
  }
}

}  // namespace hit::compiler
