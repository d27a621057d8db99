#include "compiler/lower/gangs/values.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

enum Part { kFirst, kHolds, kVectorOfPhi };

// Each of these takes the type of its first operand, and any operand of another type is a constant.
bool works_on_vectors(const Instruction& instruction) {
  static constexpr Intrinsic::ID kIntrinsics[] = {
      Intrinsic::abs,       Intrinsic::bitreverse, Intrinsic::bswap,      Intrinsic::ceil,
      Intrinsic::copysign,  Intrinsic::ctlz,       Intrinsic::ctpop,      Intrinsic::cttz,
      Intrinsic::fabs,      Intrinsic::floor,      Intrinsic::fma,        Intrinsic::fmuladd,
      Intrinsic::fshl,      Intrinsic::fshr,       Intrinsic::is_fpclass, Intrinsic::maxnum,
      Intrinsic::minnum,    Intrinsic::nearbyint,  Intrinsic::rint,       Intrinsic::round,
      Intrinsic::roundeven, Intrinsic::sadd_sat,   Intrinsic::smax,       Intrinsic::smin,
      Intrinsic::sqrt,      Intrinsic::ssub_sat,   Intrinsic::trunc,      Intrinsic::uadd_sat,
      Intrinsic::umax,      Intrinsic::umin,       Intrinsic::usub_sat};
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call != nullptr && is_contained(kIntrinsics, call->getIntrinsicID());
}

bool may_trap(const Instruction& instruction) {
  if (!instruction.isIntDivRem()) return false;
  const auto* divisor = dyn_cast<ConstantInt>(instruction.getOperand(1));
  return divisor == nullptr || divisor->isZero() || divisor->isMinusOne();
}

}  // namespace

VectorType* GangValues::vector_type(Type* element) const {
  return FixedVectorType::get(element, target_.size);
}

Value* GangValues::first(Value* value) const {
  return isa<Instruction, Argument>(value) ? parts_.find(value)->second[kFirst] : value;
}

Value* GangValues::holds(Value* value) const {
  return shape(value).kind == Shape::kLikely ? parts_.find(value)->second[kHolds]
                                             : builder_.getTrue();
}

Leaves GangValues::leaves(Value* value) {
  const Shape own = shape(value);
  if (own.kind == Shape::kVarying) return parts_.find(value)->second;
  if (own.kind == Shape::kLikely && isa<PHINode>(value)) return {parts_[value][kVectorOfPhi]};
  const std::pair key(value, builder_.GetInsertBlock());
  if (const auto found = made_.find(key); found != made_.end()) return found->second;
  Leaves vectors;
  if (own.kind == Shape::kLikely) {
    vectors = compute_leaves(*cast<Instruction>(value));
  } else {
    for (Value* leaf : take_apart(builder_, first(value)))
      vectors.push_back(spread(leaf, own.stride));
  }
  return made_[key] = vectors;
}

Value* GangValues::spread(Value* first, int64_t stride) {
  if (stride == 0) return splat(first);
  const bool is_address = first->getType()->isPointerTy();
  Type* type = is_address ? builder_.getInt32Ty() : first->getType();
  SmallVector<Constant*> steps;
  for (int64_t lane = 0; lane < target_.size; ++lane) {
    steps.push_back(ConstantInt::getSigned(type, lane * stride));
  }
  return is_address ? builder_.CreateGEP(builder_.getInt8Ty(), first, ConstantVector::get(steps))
                    : builder_.CreateAdd(splat(first), ConstantVector::get(steps));
}

Leaves GangValues::parts(Value* value, Shape as) {
  if (as.kind == Shape::kVarying) return leaves(value);
  if (as.kind == Shape::kExact) return {first(value)};
  return {first(value), holds(value), vector(value)};
}

void GangValues::compute_first(Instruction& instruction) {
  if (is_call_to(instruction, kLaneMarker)) return define(instruction, {builder_.getInt32(0)});
  Instruction* copy = instruction.clone();
  copy->dropUnknownNonDebugMetadata({LLVMContext::MD_invariant_load, LLVMContext::MD_range});
  Value* all_hold = builder_.getTrue();
  const auto require = [&](Value* condition) {
    if (all_hold != condition) all_hold = builder_.CreateAnd(condition, all_hold);
  };
  for (Use& operand : copy->operands()) {
    if (!shape(operand).is_uniform()) {
      copy->dropPoisonGeneratingFlags();  // The first lane may not be active.
      require(holds(operand));
    }
    operand = first(operand);
  }
  builder_.Insert(copy);
  if (shape(&instruction).kind == Shape::kExact) return define(instruction, {copy});
  require(stride_survives(instruction, *copy));
  define(instruction, {copy, all_hold});
}

// The test for each case in which Shapes has guessed. It takes in all lanes, active or not.
Value* GangValues::stride_survives(Instruction& instruction, Instruction& on_first) {
  const unsigned strided =
      instruction.isBitwiseLogicOp() && shape(instruction.getOperand(0)).stride == 0;
  const int64_t stride = shape(instruction.getOperand(strided)).stride;
  const bool extends = isa<ZExtInst, SExtInst>(instruction);
  const bool divides = instruction.isIntDivRem() || isa<LShrOperator, AShrOperator>(instruction);
  if (stride == 0 || !(extends || divides || instruction.isBitwiseLogicOp())) {
    return builder_.getTrue();
  }
  Value* start = on_first.getOperand(strided);
  Type* type = start->getType();
  Value* end = builder_.CreateAdd(start, ConstantInt::getSigned(type, shapes_.span(stride)));
  if (extends) {
    if (stride < 0) std::swap(start, end);
    return isa<ZExtInst>(instruction) ? builder_.CreateICmpULE(start, end)
                                      : builder_.CreateICmpSLE(start, end);
  }

  Value* other = on_first.getOperand(1 - strided);
  if (divides) {
    auto operation = cast<BinaryOperator>(instruction).getOpcode();
    if (operation == Instruction::URem) operation = Instruction::UDiv;
    if (operation == Instruction::SRem) operation = Instruction::SDiv;
    return builder_.CreateICmpEQ(builder_.CreateBinOp(operation, start, other),
                                 builder_.CreateBinOp(operation, end, other));
  }
  // The lanes must differ only below the lowest bit that matters. Those below the stride never do.
  const bool keeps = instruction.getOpcode() == Instruction::And && shape(&instruction).stride != 0;
  Value* matter = builder_.CreateAnd(keeps ? builder_.CreateNot(other) : other,
                                     ConstantInt::getSigned(type, -(stride & -stride)));
  Value* below = builder_.CreateAnd(builder_.CreateSub(matter, ConstantInt::get(type, 1)),
                                    builder_.CreateNot(matter));
  return builder_.CreateICmpULE(builder_.CreateXor(start, end), below);
}

Leaves GangValues::compute_leaves(Instruction& instruction) {
  if (isa<ExtractValueInst, InsertValueInst, ExtractElementInst, InsertElementInst,
          ShuffleVectorInst>(instruction)) {
    return rearrange(instruction);
  }
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    if (address->getType()->isVectorTy()) return {};
    SmallVector<Value*> operands;
    for (Value* operand : address->operands()) {
      operands.push_back(shape(operand).is_uniform() ? first(operand) : vector(operand));
    }
    return {builder_.CreateGEP(address->getSourceElementType(), operands.front(),
                               ArrayRef<Value*>(operands).drop_front())};
  }
  const bool is_plain =
      isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, SelectInst, FreezeInst>(instruction);
  if ((!is_plain && !works_on_vectors(instruction)) || may_trap(instruction)) return {};
  if (isa<BitCastInst>(instruction)) {
    return reinterpret(leaves(instruction.getOperand(0)), instruction.getType());
  }
  Leaves results;
  const size_t count =
      leaves_of(instruction.getType(), instruction.getModule()->getDataLayout()).size();
  while (results.size() < count) {
    results.push_back(compute_leaf(instruction, results.size()));
  }
  return results;
}

// Inactive lanes compute rubbish, so no promise about overflow is passed on.
Value* GangValues::compute_leaf(Instruction& instruction, size_t leaf) {
  const auto operand = [&](unsigned number) {
    const Leaves all = leaves(instruction.getOperand(number));
    return all[all.size() == 1 ? 0 : leaf];
  };
  const IRBuilderBase::FastMathFlagGuard guard(builder_);
  if (isa<FPMathOperator>(instruction)) builder_.setFastMathFlags(instruction.getFastMathFlags());
  if (isa<SelectInst>(instruction)) {
    Value* condition = instruction.getOperand(0);
    const bool is_one = shape(condition).is_uniform() && !condition->getType()->isVectorTy();
    Value *choice = is_one ? first(condition) : operand(0), *yes = operand(1), *no = operand(2);
    return builder_.CreateSelect(choice, yes, no);
  }
  Value* a = operand(0);
  if (auto* binary = dyn_cast<BinaryOperator>(&instruction)) {
    return builder_.CreateBinOp(binary->getOpcode(), a, operand(1));
  }
  if (auto* comparison = dyn_cast<CmpInst>(&instruction)) {
    return builder_.CreateCmp(comparison->getPredicate(), a, operand(1));
  }
  if (auto* conversion = dyn_cast<CastInst>(&instruction)) {
    return builder_.CreateCast(conversion->getOpcode(), a,
                               vector_type(instruction.getType()->getScalarType()));
  }
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    SmallVector<Value*> arguments;
    for (const Use& argument : call->args()) {
      const bool is_like_first = argument->getType() == call->getArgOperand(0)->getType();
      arguments.push_back(is_like_first ? operand(argument.getOperandNo()) : argument.get());
    }
    return builder_.CreateIntrinsic(call->getIntrinsicID(), {a->getType()}, arguments);
  }
  return isa<FreezeInst>(instruction) ? builder_.CreateFreeze(a) : builder_.CreateFNeg(a);
}

Leaves GangValues::rearrange(Instruction& instruction) {
  Type* type = instruction.getOperand(0)->getType();
  if (!has_leaves(type)) return {};
  Leaves all = leaves(instruction.getOperand(0));
  if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    append_range(all, leaves(shuffle->getOperand(1)));
    Leaves picked;
    for (const int index : shuffle->getShuffleMask()) picked.push_back(all[std::max(index, 0)]);
    return picked;
  }
  size_t start = 0;
  if (auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
    start = first_leaf(type, extract->getIndices());
  } else if (auto* insert = dyn_cast<InsertValueInst>(&instruction)) {
    start = first_leaf(type, insert->getIndices());
  } else {
    const auto* index =
        dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
    if (index == nullptr || index->getZExtValue() >= all.size()) return {};
    start = index->getZExtValue();
  }
  if (isa<InsertValueInst, InsertElementInst>(instruction)) {
    copy(leaves(instruction.getOperand(1)), all.begin() + start);
    return all;
  }
  const size_t count =
      leaves_of(instruction.getType(), instruction.getModule()->getDataLayout()).size();
  return {all.begin() + start, all.begin() + start + count};
}

// The same bits, cut into leaves of another size.
Leaves GangValues::reinterpret(const Leaves& from, Type* type) {
  const unsigned old_bits = from.front()->getType()->getScalarSizeInBits();
  const unsigned new_bits = type->getScalarSizeInBits();
  const auto old_leaf = [&](unsigned bit) {
    return builder_.CreateBitCast(from[bit / old_bits], vector_type(builder_.getIntNTy(old_bits)));
  };
  Type* integers = vector_type(builder_.getIntNTy(new_bits));
  Leaves results;
  for (unsigned bit = 0; bit < from.size() * old_bits; bit += new_bits) {
    Value* lowest = old_leaf(bit);
    if (bit % old_bits != 0) lowest = builder_.CreateLShr(lowest, bit % old_bits);
    Value* leaf = builder_.CreateZExtOrTrunc(lowest, integers);
    for (unsigned more = old_bits; more < new_bits; more += old_bits) {
      leaf = builder_.CreateOr(
          leaf, builder_.CreateShl(builder_.CreateZExt(old_leaf(bit + more), integers), more));
    }
    results.push_back(builder_.CreateBitCast(leaf, vector_type(type->getScalarType())));
  }
  return results;
}

}  // namespace hit::compiler
