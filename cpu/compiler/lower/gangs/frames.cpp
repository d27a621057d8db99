// A gang's function returns at each wait, and starts by jumping to where its thread's site says. So
// a value whose definition no longer dominates a use is computed again there, or kept in the frame.
// LLVM's coroutines would do that too, but they take several times as long to compile.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/lower/gangs/gang.h"
#include "compiler/lower/ir.h"
#include "compiler/lower/turns.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// Returns the frame.
Value* return_at_waits(Function& entry, ArrayRef<CallInst*> suspensions) {
  LLVMContext& context = entry.getContext();
  BasicBlock* start = &entry.front();
  BasicBlock* resume = BasicBlock::Create(context, "", &entry, start);
  IRBuilder<> builder(BasicBlock::Create(context, "", &entry, resume));
  Value* frame = load_frame(builder, entry.getArg(0));
  Value* site = builder.CreateLoad(
      builder.getPtrTy(), field_address(builder, entry.getArg(0), offsetof(abi::Thread, site)));
  builder.CreateCondBr(builder.CreateIsNull(site), start, resume);
  builder.SetInsertPoint(resume);
  Value* order = builder.CreateLoad(builder.getInt32Ty(),
                                    field_address(builder, site, offsetof(abi::Site, order)));
  SwitchInst* choice = nullptr;
  for (CallInst* suspension : suspensions) {
    leave_site_and_operand(*suspension);
    BasicBlock* before = suspension->getParent();
    BasicBlock* after = before->splitBasicBlock(suspension);
    before->getTerminator()->eraseFromParent();
    ReturnInst::Create(context, before);
    const Constant* record = cast<GlobalVariable>(suspension->getArgOperand(1))->getInitializer();
    if (choice == nullptr) {
      choice = builder.CreateSwitch(order, after);
    } else {
      choice->addCase(cast<ConstantInt>(record->getAggregateElement(1)), after);
    }
    auto* service = cast<Instruction>(suspension->getCalledOperand());
    suspension->eraseFromParent();
    if (service->use_empty()) service->eraseFromParent();
  }
  return frame;
}

// True if a few instructions make the value from the kernel's arguments and the gang's place.
bool is_cheap(const Value* value, int& allowance) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return true;
  const bool can_repeat =
      instruction->hasMetadata(LLVMContext::MD_invariant_load) ||
      isa<GetElementPtrInst, CastInst, InsertElementInst, ShuffleVectorInst>(instruction) ||
      (instruction->isBinaryOp() && !instruction->isIntDivRem() &&
       instruction->getType()->isIntOrIntVectorTy());
  if (!isa<GetElementPtrInst>(instruction)) --allowance;
  return can_repeat && allowance >= 0 && all_of(instruction->operands(), [&](const Value* operand) {
           return is_cheap(operand, allowance);
         });
}

// Of a scalar that fills a vector, it is enough to keep the scalar.
bool is_part_of_splat(const Instruction& instruction) {
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
  if (shuffle != nullptr) return shuffle->isZeroEltSplat();
  return isa<InsertElementInst>(instruction) && isa<UndefValue>(instruction.getOperand(0));
}

class Keeper {
 public:
  Keeper(Function& entry, Value* frame, uint64_t& frame_bytes)
      : dominators_(entry), loops_(dominators_), frame_(frame), frame_bytes_(frame_bytes) {}

  void repair(Use& use) {
    auto* value = dyn_cast<Instruction>(use.get());
    if (value == nullptr) return;
    const auto* phi = dyn_cast<PHINode>(use.getUser());
    BasicBlock* block =
        phi != nullptr ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
    if (dominators_.dominates(value->getParent(), block)) return;
    // A loop that has no wait gets the value once, before it starts.
    for (const Loop* loop = loops_.getLoopFor(block);
         loop != nullptr && loop->getLoopPredecessor() != nullptr; loop = loop->getParentLoop()) {
      block = loop->getLoopPredecessor();
    }
    use = available(*value, *block);
  }

 private:
  Value* available(Instruction& value, BasicBlock& block) {
    if (dominators_.dominates(value.getParent(), &block)) return &value;
    if (Instruction* known = copies_.lookup({&value, &block})) return known;
    Instruction*& place = starts_[&block];
    if (place == nullptr) place = &*block.getFirstInsertionPt();
    IRBuilder<> builder(place);
    Value* copy = nullptr;
    constexpr int kMaxRepeated = 5;
    if (int allowance = kMaxRepeated; is_part_of_splat(value) || is_cheap(&value, allowance)) {
      Instruction* again = value.clone();
      for (Use& operand : again->operands()) {
        if (auto* source = dyn_cast<Instruction>(operand.get()))
          operand = available(*source, block);
      }
      copy = builder.Insert(again);
    } else {
      const uint64_t offset = slot_of(value);
      copy = builder.CreateBitCast(
          builder.CreateAlignedLoad(stored_type(value), field_address(builder, frame_, offset),
                                    Align(1)),
          value.getType());
    }
    return copies_[{&value, &block}] = cast<Instruction>(copy);
  }

  // A mask is stored as its bits.
  static Type* stored_type(const Value& value) {
    auto* vector = dyn_cast<FixedVectorType>(value.getType());
    if (vector == nullptr || !vector->getElementType()->isIntegerTy(1)) return value.getType();
    return IntegerType::get(value.getContext(), vector->getNumElements());
  }

  uint64_t slot_of(Instruction& value) {
    const auto [slot, is_new] = slots_.try_emplace(&value);
    if (!is_new) return slot->second;
    Type* type = stored_type(value);
    const uint64_t size = value.getModule()->getDataLayout().getTypeAllocSize(type);
    slot->second =
        alignTo(frame_bytes_, std::clamp<uint64_t>(PowerOf2Ceil(size), 1, alignof(abi::Gang)));
    frame_bytes_ = slot->second + size;
    IRBuilder<> builder(value.getParent()->getTerminator());
    builder.CreateAlignedStore(builder.CreateBitCast(&value, type),
                               field_address(builder, frame_, slot->second), Align(1));
    return slot->second;
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  Value* frame_;
  uint64_t& frame_bytes_;
  DenseMap<const Value*, uint64_t> slots_;
  DenseMap<const BasicBlock*, Instruction*> starts_;
  DenseMap<std::pair<const Value*, const BasicBlock*>, Instruction*> copies_;
};

}  // namespace

void make_resumable(Function& entry, uint64_t& frame_bytes) {
  const std::vector<CallInst*> suspensions = suspensions_of(entry);
  if (suspensions.empty()) return;
  Keeper keeper(entry, return_at_waits(entry, suspensions), frame_bytes);
  const SmallVector<Instruction*> all(make_pointer_range(instructions(entry)));
  for (Instruction* instruction : all) {
    for (Use& use : instruction->operands()) keeper.repair(use);
  }
}

}  // namespace hit::compiler
