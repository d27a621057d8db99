// What a gang does for the instructions that only its active lanes may run.
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lower/gangs/lanes.h"
#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// x86 divides only one integer at a time. For small ones, the quotient of two doubles is exact enough.
Leaves divide(ActiveLanes& lanes, Instruction& division) {
  IRBuilderBase& builder = lanes.builder;
  Value *a = lanes.values.vector(division.getOperand(0)),
        *b = lanes.values.vector(division.getOperand(1));
  Type* type = a->getType();
  Value* is_odd = builder.CreateOr(
      builder.CreateIsNull(b),
      builder.CreateICmpUGT(builder.CreateOr(a, b), ConstantInt::get(type, INT32_MAX)));
  const auto as_doubles = [&]() -> Leaves {
    Type* ints = lanes.values.vector_type(builder.getInt32Ty());
    const auto real = [&](Value* whole) {
      return builder.CreateSIToFP(builder.CreateTrunc(whole, ints),
                                  lanes.values.vector_type(builder.getDoubleTy()));
    };
    Value *dividend = real(a), *divisor = real(b);
    Value* result = builder.CreateFPToSI(builder.CreateFDiv(dividend, divisor), ints);
    if (division.getOpcode() == Instruction::URem || division.getOpcode() == Instruction::SRem) {
      Value* taken = builder.CreateMul(result, builder.CreateTrunc(b, ints));
      result = builder.CreateSub(builder.CreateTrunc(a, ints), taken);
    }
    return {builder.CreateZExt(result, type)};
  };
  return lanes.choose(builder.CreateIsNull(lanes.bits(lanes.those_with(is_odd))), as_doubles,
                      [&] { return lanes.one_by_one(division); });
}

// Threads that all add to one counter do so with one atomic, and each gets what it would in turn.
Leaves add_together(ActiveLanes& lanes, AtomicRMWInst& update) {
  IRBuilderBase& builder = lanes.builder;
  GangValues& values = lanes.values;
  const unsigned size = lanes.target.size;
  Constant* zero = Constant::getNullValue(update.getType());
  Value* own = lanes.or_else(values.vector(update.getValOperand()), zero);
  Value* up_to_own = own;
  for (unsigned distance = 1; distance < size; distance *= 2) {
    SmallVector<int> from;
    for (unsigned lane = 0; lane < size; ++lane)
      from.push_back(lane < distance ? size : lane - distance);
    up_to_own = builder.CreateAdd(up_to_own,
                                  builder.CreateShuffleVector(up_to_own, values.splat(zero), from));
  }
  lanes.note_active();
  Instruction* copy = update.clone();
  copy->setOperand(0, values.first(update.getPointerOperand()));
  copy->setOperand(1, builder.CreateExtractElement(up_to_own, size - 1));
  Value* before = values.splat(builder.Insert(copy));
  return {builder.CreateAdd(before, builder.CreateSub(up_to_own, own))};
}

Leaves run_varying(ActiveLanes& lanes, Instruction& instruction) {
  if (Leaves results = lanes.values.compute_leaves(instruction); !results.empty()) return results;
  if (isa<LoadInst, StoreInst>(instruction)) return access_memory(lanes, instruction);
  const bool is_word =
      instruction.getType()->isIntegerTy(32) || instruction.getType()->isIntegerTy(64);
  if (instruction.isIntDivRem() && is_word) return divide(lanes, instruction);
  auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (update != nullptr && update->getOperation() == AtomicRMWInst::Add && !update->isVolatile() &&
      lanes.values.shape(update->getPointerOperand()).is_uniform()) {
    return add_together(lanes, *update);
  }
  return lanes.one_by_one(instruction);
}

bool only_advises_optimiser(const Instruction& instruction) {
  return instruction.isDebugOrPseudoInst() || isa<AssumeInst, NoAliasScopeDeclInst>(instruction);
}

bool may_fault(const Instruction& instruction) {
  return instruction.isIntDivRem() || (instruction.mayReadOrWriteMemory() &&
                                       !instruction.hasMetadata(LLVMContext::MD_invariant_load));
}

}  // namespace

void run_in_gang(ActiveLanes& lanes, Instruction& instruction) {
  GangValues& values = lanes.values;
  if (only_advises_optimiser(instruction)) return;
  if (wait_kind(instruction)) {
    values.define(instruction, {wait_as_gang(lanes, cast<CallInst>(instruction))});
  } else if (is_call_to(instruction, kReadMarker)) {
    values.define(instruction, {read_from_wait(lanes, cast<CallInst>(instruction))});
  } else if (values.shape(&instruction).kind == Shape::kVarying) {
    values.define(instruction, run_varying(lanes, instruction));
  } else {
    if (may_fault(instruction)) lanes.note_active();
    values.compute_first(instruction);
  }
}

}  // namespace hit::compiler
