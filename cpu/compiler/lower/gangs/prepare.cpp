// Chooses the kernels that run as gangs, and puts a copy of each in the form that the rest expects.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lower/gangs/gang.h"
#include "compiler/lower/ir.h"
#include "compiler/lower/strided_loops.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// Bounds the time to compile a kernel that calls many. Each thread calls the rest by itself.
constexpr size_t kMaxInlinedMathInstructions = 2000;
constexpr uint64_t kMaxExpandedCopyBytes = 64;

// True for a function of the device library that neither waits, nor asks who calls it, nor calls
// the host.
bool is_self_contained(const Function& function, SmallPtrSetImpl<const Function*>& seen) {
  if (function.isIntrinsic() || !seen.insert(&function).second) return true;
  return !function.isDeclaration() && !function.hasFnAttribute(kProgramTag) &&
         all_of(instructions(function), [&](const Instruction& instruction) {
           const auto* call = dyn_cast<CallBase>(&instruction);
           return call == nullptr || (call->getCalledFunction() != nullptr &&
                                      is_self_contained(*call->getCalledFunction(), seen));
         });
}

// A gang never gives way to a thread that it spins for. Other calls to the host are left out
// since their order shows, as printf's does.
bool can_gangs_make(const CallBase& call, SmallPtrSetImpl<const Function*>& seen) {
  if (const std::optional<abi::Wait> wait = wait_kind(call)) {
    return !is_contained(
        {abi::Wait::kPoll, abi::Wait::kIdle, abi::Wait::kGrid, abi::Wait::kMultiGrid}, *wait);
  }
  if (call.isInlineAsm() || is_call_to(call, kBlockMarker) || is_call_to(call, kPlaceMarker) ||
      is_call_to(call, kFailedAssertion) || host_service(call) == offsetof(abi::Host, trap)) {
    return true;
  }
  return call.getCalledFunction() != nullptr && is_self_contained(*call.getCalledFunction(), seen);
}

Function* math_function_of(const Value& value) {
  const auto* call = dyn_cast<CallBase>(&value);
  Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  const bool is_math = callee != nullptr && !callee->isDeclaration() &&
                       (!callee->hasName() || starts_with(callee->getName(), {"__ocml"}));
  return is_math ? callee : nullptr;
}

// LLVM vectorises the loop over a row by itself, unless that has one of these, or a loop inside.
bool defeats_row_loop(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return update->getType()->isIntegerTy() &&
           isa<Argument, Constant>(update->getPointerOperand()->stripInBoundsConstantOffsets());
  }
  return wait_kind(instruction) || math_function_of(instruction) != nullptr;
}

void inline_math(Function& kernel) {
  size_t allowance = kMaxInlinedMathInstructions;
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* call = dyn_cast<CallBase>(&instruction)) calls.push_back(call);
  }
  for (size_t i = 0; i < calls.size(); ++i) {
    const Function* callee = math_function_of(*calls[i]);
    if (callee == nullptr || callee->getInstructionCount() > allowance) continue;
    allowance -= callee->getInstructionCount();
    InlineFunctionInfo inlined;
    if (InlineFunction(*calls[i], inlined).isSuccess())
      append_range(calls, inlined.InlinedCallSites);
  }
}

void set_range(Instruction& instruction, uint32_t low, uint32_t end) {
  instruction.setMetadata(
      LLVMContext::MD_range,
      MDBuilder(instruction.getContext()).createRange(APInt(32, low), APInt(32, end)));
}

// Reads the thread's place, and what it can of its block, once at the start. A gang's record has the
// place of its first thread, so each adds its lane's number. False if it reads that in some other way.
bool read_coordinates_first(Function& kernel, const GangTarget& target) {
  const DataLayout& layout = kernel.getParent()->getDataLayout();
  IRBuilder<> builder(&kernel.front().front());
  Value* const place = call_marker(builder, kPlaceMarker);
  Value* const block = call_marker(builder, kBlockMarker);
  Value* const lane = call_lane_marker(builder, target);
  SmallVector<LoadInst*> loads;
  for (Instruction& instruction : instructions(kernel)) {
    if (isa<LoadInst>(instruction) && is_repeatable(instruction)) {
      loads.push_back(cast<LoadInst>(&instruction));
    } else if (!isa<GetElementPtrInst>(instruction) &&
               any_of(instruction.operands(), [](const Value* operand) {
                 return operand->getType()->isPointerTy() &&
                        is_call_to(*getUnderlyingObject(operand, 0), kPlaceMarker);
               })) {
      return false;
    }
  }
  for (LoadInst* load : loads) {
    APInt bytes(64, 0);
    const Value* record =
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, bytes, true);
    const uint64_t offset = bytes.getZExtValue();
    Instruction* value = nullptr;
    if (is_call_to(*record, kBlockMarker)) {
      value = load_invariant(builder, load->getType(), field_address(builder, block, offset));
    } else if (is_call_to(*record, kPlaceMarker) && load->getType()->isIntegerTy(32)) {
      value = load_invariant(builder, load->getType(), field_address(builder, place, offset));
      set_range(*value, 0, abi::kMaxThreadsPerBlock);
      if (offset == offsetof(abi::Place, index) || offset == offsetof(abi::Place, rank)) {
        // A wave starts at a multiple of its size, so a lane's number within it is a constant.
        Value* first = target.is_whole_wave() ? builder.CreateAnd(value, -target.size) : value;
        value = cast<Instruction>(builder.CreateAdd(first, lane, "", true, true));
      }
    } else if (is_call_to(*getUnderlyingObject(record, 0), kPlaceMarker)) {
      return false;
    } else {
      mark_invariant(*load);
      continue;
    }
    load->replaceAllUsesWith(value);
  }
  return true;
}

// A short copy or fill becomes an access to a vector of words.
void expand_if_short(MemIntrinsic& transfer) {
  const auto* length = dyn_cast<ConstantInt>(transfer.getLength());
  if (length == nullptr || length->isZero() || length->getZExtValue() > kMaxExpandedCopyBytes ||
      length->getZExtValue() % 4 != 0 || transfer.isVolatile()) {
    return;
  }
  IRBuilder<> builder(&transfer);
  auto* words = FixedVectorType::get(builder.getInt32Ty(), length->getZExtValue() / 4);
  Value* value = nullptr;
  if (auto* copy = dyn_cast<MemTransferInst>(&transfer)) {
    value =
        builder.CreateAlignedLoad(words, copy->getRawSource(), copy->getSourceAlign().valueOrOne());
  } else {
    Value* byte = builder.CreateZExt(cast<MemSetInst>(transfer).getValue(), builder.getInt32Ty());
    value = builder.CreateVectorSplat(words->getNumElements(),
                                      builder.CreateMul(byte, builder.getInt32(0x01010101)));
  }
  builder.CreateAlignedStore(value, transfer.getRawDest(), transfer.getDestAlign().valueOrOne());
  transfer.eraseFromParent();
}

// An access between a product and its sum may end a basic block, and they would no longer fuse.
void join_product_to_sum(Instruction& product) {
  if (product.getOpcode() != Instruction::FMul || !product.hasOneUse()) return;
  Instruction& sum = *product.user_back();
  if (sum.getParent() == product.getParent() && !isa<PHINode>(sum)) move_before(product, sum);
}

// The optimiser writes some sums with `or`, whose stride would need a test at run time.
void restore_sum(Instruction& either) {
  Value *a = either.getOperand(0), *b = either.getOperand(1);
  if (!haveNoCommonBitsSet(a, b, either.getModule()->getDataLayout())) return;
  either.replaceAllUsesWith(IRBuilder<>(&either).CreateAdd(a, b));
  either.eraseFromParent();
}

}  // namespace

bool suits_gangs(Function& kernel) {
  SmallPtrSet<const Function*, 16> seen;
  const bool can_run = all_of(instructions(kernel), [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call == nullptr || can_gangs_make(*call, seen);
  });
  if (!can_run) return false;
  if (any_of(instructions(kernel), defeats_row_loop)) return true;
  const DominatorTree dominators(kernel);
  return LoopInfo(dominators).getLoopsInPreorder().size() > find_restartable_nest(kernel).size();
}

bool prepare_for_optimiser(Function& kernel, const GangTarget& target) {
  if (!read_coordinates_first(kernel, target)) return false;
  const bool threads_differ = any_of(kernel.front(), [](const Instruction& instruction) {
    return is_call_to(instruction, kLaneMarker) && !instruction.use_empty();
  });
  // Threads that are all alike gain nothing from vectors, but a coroutine is far slower to compile.
  if (!threads_differ &&
      (target.is_whole_wave() || none_of(make_pointer_range(kernel), has_wait))) {
    return false;
  }
  pin_waits(kernel);
  inline_math(kernel);
  return true;
}

void prepare_for_vectors(Function& kernel, const GangTarget& target) {
  SmallVector<Instruction*> all(make_pointer_range(instructions(kernel)));
  for (Instruction* instruction : all) {
    if (auto* transfer = dyn_cast<MemIntrinsic>(instruction)) {
      expand_if_short(*transfer);
    } else if (instruction->getOpcode() == Instruction::Or &&
               !instruction->getType()->isIntOrIntVectorTy(1)) {
      restore_sum(*instruction);
    } else {
      join_product_to_sum(*instruction);
    }
  }
  const DominatorTree dominators(kernel);
  take_turns_in_strided_loops(LoopInfo(dominators));
  if (target.is_whole_wave()) give_way_in_loops(kernel);
}

Value* call_lane_marker(IRBuilderBase& builder, const GangTarget& target) {
  Module& module = *builder.GetInsertBlock()->getModule();
  CallInst* lane =
      builder.CreateCall(module.getOrInsertFunction(kLaneMarker, builder.getInt32Ty()));
  make_pure(*lane);
  set_range(*lane, 0, target.size);
  return lane;
}

Value* load_frame(IRBuilderBase& builder, Value* thread) {
  return load_invariant(builder, builder.getPtrTy(),
                        field_address(builder, thread, offsetof(abi::Thread, frame)));
}

}  // namespace hit::compiler
