// What a gang does at a wait. At a vote or a shuffle, part of a wave leaves its operands for the
// executor to gather, and reads them back with the others'. A whole wave has them all in registers.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "compiler/lower/gangs/lanes.h"
#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// The member of abi::Exchange at this offset, as far as the lanes of `mask` fill it.
Value* brought_to(ActiveLanes& lanes, const CallInst& wait, Value* mask, size_t member) {
  IRBuilderBase& builder = lanes.builder;
  if (member == offsetof(abi::Exchange, active)) return lanes.bits(mask);
  const auto if_active = [&](Value* vector) {
    return builder.CreateSelect(mask, vector, Constant::getNullValue(vector->getType()));
  };
  Value* operands = lanes.values.vector(wait.getArgOperand(1));
  if (member == offsetof(abi::Exchange, nonzero)) {
    return lanes.bits(if_active(builder.CreateIsNotNull(operands)));
  }
  if (member == offsetof(abi::Exchange, high)) operands = builder.CreateLShr(operands, 32);
  return if_active(builder.CreateTrunc(operands, lanes.values.vector_type(builder.getInt32Ty())));
}

unsigned length_of(const Value* vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

// One of AVX-512's permutations picks from two vectors, and the table has two or four.
Value* permute(IRBuilderBase& builder, Value* table, Value* sources) {
  constexpr unsigned kLanes = abi::kMaxVectorLanes;
  const auto part = [&](Value* whole, unsigned number) {
    return builder.CreateShuffleVector(whole, createSequentialMask(number * kLanes, kLanes, 0));
  };
  SmallVector<Value*> results;
  while (results.size() * kLanes < length_of(sources)) {
    Value* own = part(sources, results.size());
    const auto pick_from_pair = [&](unsigned first) -> Value* {
      return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512, ArrayRef<Type*>(),
                                     {part(table, first), own, part(table, first + 1)});
    };
    Value* picked = pick_from_pair(0);
    if (length_of(table) > 2 * kLanes) {
      Value* is_in_first_pair = builder.CreateIsNull(builder.CreateAnd(own, 2 * kLanes));
      picked = builder.CreateSelect(is_in_first_pair, picked, pick_from_pair(2));
    }
    results.push_back(picked);
  }
  return results.size() == 1 ? results.front() : concatenateVectors(builder, results);
}

Value* read_from_registers(ActiveLanes& lanes, CallInst& wait, size_t member, Value* source) {
  GangValues& values = lanes.values;
  Value* mask_at_wait = values.first(&wait);  // as wait_as_gang() gave it
  Value* all = brought_to(lanes, wait, mask_at_wait, member);
  if (!all->getType()->isVectorTy()) return all;
  return values.shape(source).is_uniform()
             ? lanes.builder.CreateExtractElement(all, values.first(source))
             : permute(lanes.builder, all, values.vector(source));
}

Value* read_from_exchange(ActiveLanes& lanes, CallInst& wait, size_t member, Value* source) {
  IRBuilderBase& builder = lanes.builder;
  GangValues& values = lanes.values;
  Value* start = field_address(builder, values.first(&wait), member);
  if (member != offsetof(abi::Exchange, low) && member != offsetof(abi::Exchange, high)) {
    return builder.CreateLoad(builder.getInt64Ty(), start);
  }
  Type* word = builder.getInt32Ty();
  if (values.shape(source).is_uniform()) {
    return builder.CreateLoad(word, builder.CreateGEP(word, start, values.first(source)));
  }
  Value* sources = values.vector(source);
  if (lanes.target.has_avx512) {
    return permute(
        builder, builder.CreateLoad(FixedVectorType::get(word, abi::kMaxWaveSize), start), sources);
  }
  return builder.CreateMaskedGather(sources->getType(), builder.CreateGEP(word, start, sources),
                                    Align(sizeof(uint32_t)), lanes.mask,
                                    Constant::getNullValue(sources->getType()));
}

}  // namespace

// The gang waits as one thread, whose operand sums up its members'.
Value* wait_as_gang(ActiveLanes& lanes, CallInst& wait) {
  IRBuilderBase& builder = lanes.builder;
  const abi::Wait kind = *wait_kind(wait);
  // A whole wave is in lock-step as it is. Its reads need only know which lanes were there.
  if (lanes.target.is_whole_wave() && !is_barrier(kind) && kind != abi::Wait::kStride) {
    return lanes.mask;
  }
  Value* operand = builder.getInt64(0);
  if (kind == abi::Wait::kCrossLane) {
    const auto brought = [&](size_t member) { return brought_to(lanes, wait, lanes.mask, member); };
    lanes.note(offsetof(abi::Gang, low), brought(offsetof(abi::Exchange, low)));
    lanes.note(offsetof(abi::Gang, high), brought(offsetof(abi::Exchange, high)));
    operand = brought(offsetof(abi::Exchange, nonzero));
  } else if (is_barrier(kind) && wait.getArgOperand(1) != operand) {
    operand =
        builder.CreateAddReduce(lanes.or_else(lanes.values.vector(wait.getArgOperand(1)), operand));
  }
  if (kind == abi::Wait::kCrossLane || is_barrier(kind)) lanes.note_active();
  Instruction* copy = wait.clone();
  copy->setOperand(1, operand);
  return builder.Insert(copy);
}

Value* read_from_wait(ActiveLanes& lanes, CallInst& read) {
  const auto how = lanes.target.is_whole_wave() ? read_from_registers : read_from_exchange;
  Value* result =
      how(lanes, *cast<CallInst>(read.getArgOperand(0)),
          cast<ConstantInt>(read.getArgOperand(1))->getZExtValue(), read.getArgOperand(2));
  return lanes.builder.CreateZExt(result, result->getType()->getWithNewBitWidth(64));
}

}  // namespace hit::compiler
