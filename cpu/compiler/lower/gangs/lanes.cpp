#include "compiler/lower/gangs/lanes.h"

#include <llvm/IR/MDBuilder.h>

#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

Value* address_of(Instruction& instruction) {
  const SmallVector<MemoryAccess, 2> accesses = memory_accesses(instruction);
  return accesses.empty() ? nullptr : accesses.front().address;
}

}  // namespace

Value* ActiveLanes::bits(Value* flags) {
  return builder.CreateZExt(builder.CreateBitCast(flags, builder.getIntNTy(target.size)),
                            builder.getInt64Ty());
}

// An inactive lane's value may be poison, which an `and` would let through.
Value* ActiveLanes::those_with(Value* condition) { return or_else(condition, builder.getFalse()); }

Value* ActiveLanes::or_else(Value* vector, Value* for_inactive) {
  return builder.CreateSelect(mask, vector, values.splat(for_inactive));
}

// For all that LLVM knows, the kernel's pointers lead to the frame, so its accesses stay after this.
void ActiveLanes::note(size_t offset, Value* value) {
  builder.CreateAlignedStore(value, field_address(builder, frame_, offset), Align(4),
                             /*isVolatile=*/true);
}

void ActiveLanes::note_active() {
  if (!std::exchange(is_noted_, true)) note(offsetof(abi::Gang, active), bits(mask));
}

BasicBlock* ActiveLanes::new_block() {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

Value* ActiveLanes::noted_address(Value* lane) {
  Value* all = field_address(builder, frame_, offsetof(abi::Gang, scattered));
  return builder.CreateLoad(builder.getPtrTy(), builder.CreateGEP(builder.getPtrTy(), all, lane));
}

Leaves ActiveLanes::one_by_one(Instruction& instruction, function_ref<void(Instruction&)> adjust) {
  SmallVector<Leaves> operands;
  for (Value* operand : instruction.operands()) {
    operands.push_back(values.shape(operand).is_uniform() ? Leaves() : values.leaves(operand));
  }
  // The code generator would store a vector again for each element that it takes from it.
  Value* addresses = nullptr;
  if (Value* address = address_of(instruction);
      address != nullptr && !values.shape(address).is_uniform()) {
    addresses = values.vector(address);
    note(offsetof(abi::Gang, scattered), addresses);
  }
  Value* const all = bits(mask);
  BasicBlock *before = builder.GetInsertBlock(), *loop = new_block(), *after = new_block();
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  const auto variable = [&](Value* initial) {
    PHINode* phi = builder.CreatePHI(initial->getType(), 2);
    phi->addIncoming(initial, before);
    return phi;
  };
  PHINode* left = variable(all);
  SmallVector<PHINode*> gathered;
  if (!instruction.use_empty()) {
    for (const Leaf& leaf :
         leaves_of(instruction.getType(), instruction.getModule()->getDataLayout())) {
      gathered.push_back(variable(Constant::getNullValue(values.vector_type(leaf.type))));
    }
  }

  Value* lane =
      builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue()),
                          builder.getInt32Ty());
  note(offsetof(abi::Gang, active), builder.CreateAnd(left, builder.CreateNeg(left)));
  Instruction* copy = instruction.clone();
  copy->dropUnknownNonDebugMetadata(instruction.getContext().getMDKindID(kWithinBlockTag));
  for (Use& operand : copy->operands()) {
    Leaves& own = operands[operand.getOperandNo()];
    for (Value*& leaf : own) {
      leaf = leaf == addresses ? noted_address(lane) : builder.CreateExtractElement(leaf, lane);
    }
    operand = own.empty() ? values.first(operand) : put_together(builder, operand->getType(), own);
  }
  builder.Insert(copy);
  if (adjust) adjust(*copy);

  Leaves results = gathered.empty() ? Leaves() : take_apart(builder, copy);
  for (size_t i = 0; i < results.size(); ++i) {
    // AVX2 would insert an element by way of memory, and stall.
    Value* is_own = builder.CreateICmpEQ(values.spread(builder.getInt32(0), 1), values.splat(lane));
    results[i] = builder.CreateSelect(is_own, values.splat(results[i]), gathered[i]);
    gathered[i]->addIncoming(results[i], loop);
  }
  Value* rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
  left->addIncoming(rest, loop);
  builder.CreateCondBr(builder.CreateIsNull(rest), after, loop);
  builder.SetInsertPoint(after);
  if (is_noted_) note(offsetof(abi::Gang, active), all);
  return results;
}

Leaves ActiveLanes::choose(Value* is_usual, function_ref<Leaves()> usual,
                           function_ref<Leaves()> otherwise) {
  if (is_usual == builder.getTrue()) return usual();
  note_active();
  BasicBlock *fast = new_block(), *slow = new_block(), *after = new_block();
  constexpr uint32_t kOdds = 1000;
  builder.CreateCondBr(is_usual, fast, slow,
                       MDBuilder(builder.getContext()).createBranchWeights(kOdds, 1));
  const auto fill = [&](BasicBlock*& block, function_ref<Leaves()> with) {
    builder.SetInsertPoint(block);
    Leaves results = with();
    block = builder.CreateBr(after)->getParent();
    return results;
  };
  const Leaves from_fast = fill(fast, usual), from_slow = fill(slow, otherwise);
  builder.SetInsertPoint(after);
  Leaves results;
  for (const auto [a, b] : zip(from_fast, from_slow)) {
    PHINode* phi = builder.CreatePHI(a->getType(), 2);
    phi->addIncoming(a, fast);
    phi->addIncoming(b, slow);
    results.push_back(phi);
  }
  return results;
}

}  // namespace hit::compiler
