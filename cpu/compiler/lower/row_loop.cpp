#include "compiler/lower/row_loop.h"

#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

bool only_returns(const BasicBlock& block) {
  const Instruction* first = &*block.getFirstNonPHIOrDbg();
  const auto* jump = dyn_cast<BranchInst>(first);
  if (jump != nullptr && jump->isUnconditional())
    first = &*jump->getSuccessor(0)->getFirstNonPHIOrDbg();
  return isa<ReturnInst>(first);
}

// Builds this, where only a nest of loops needs the lines with `level`. A thread's level is the
// depth of the loop whose next trip it waits for, or 0 once it has returned.
//
//   for (level = 1; level != 0; level = the deepest of levels, whose next trip begins)
//     for (thread = 0; thread < count; ++thread)
//       if (levels[thread] == level)
//         levels[thread] = the body, up to its return or the end of a trip;
class RowLoopBuilder {
 public:
  RowLoopBuilder(IRBuilderBase& builder, const Row& row)
      : builder_(builder), row_(row), prologue_(builder.GetInsertBlock()) {}

  void build() {
    for (const size_t offset : kAdvancingFields) {
      firsts_.push_back(
          builder_.CreateLoad(builder_.getInt32Ty(), field_address(builder_, row_.place, offset)));
    }
    if (row_.known_place == nullptr) skip_guard_in_full_rows();
    redirect_returns();
    Type* level_type = builder_.getInt8Ty();
    if (!row_.nest.empty()) {
      levels_ = array_for_threads(level_type);
      builder_.CreateMemSet(levels_, builder_.getInt8(1), row_.count, Align(1));
    }

    BasicBlock* start = builder_.GetInsertBlock();
    enter(next_row_);
    while (trips_.size() < row_.nest.size())
      trips_.push_back(counter(builder_.getInt64Ty(), start));
    PHINode* level = starting_with(builder_.getInt8(1), start);
    PHINode* all_at_level = starting_with(builder_.getTrue(), start);
    enter(next_thread_);
    thread_ = counter(builder_.getInt32Ty(), next_row_);
    PHINode* deepest = counter(level_type, next_row_);
    PHINode* shallowest = starting_with(Constant::getAllOnesValue(level_type), next_row_);
    move_to(thread_, row_.place);
    if (row_.known_place != nullptr) move_to(thread_, row_.known_place, /*is_volatile=*/true);
    Value* reached = builder_.getInt8(0);
    if (row_.nest.empty()) {
      builder_.CreateBr(row_.body);
    } else {
      reached = take_one_trip(level, all_at_level);
    }

    builder_.SetInsertPoint(thread_done_);
    Value* next_level = builder_.CreateBinaryIntrinsic(Intrinsic::umax, deepest, reached);
    Value* least_level = builder_.CreateBinaryIntrinsic(Intrinsic::umin, shallowest, reached);
    deepest->addIncoming(next_level, thread_done_);
    shallowest->addIncoming(least_level, thread_done_);
    BasicBlock* row_done = new_block();
    loop_while_threads_remain(thread_, row_done);

    builder_.SetInsertPoint(row_done);
    begin_next_trip(next_level);
    level->addIncoming(next_level, row_done);
    all_at_level->addIncoming(builder_.CreateICmpEQ(least_level, next_level), row_done);
    BasicBlock* end = new_block();
    builder_.CreateCondBr(
        row_.nest.empty() ? builder_.getFalse() : builder_.CreateIsNotNull(next_level), next_row_,
        end);
    ReturnInst::Create(builder_.getContext(), end);
  }

 private:
  static constexpr size_t kAdvancingFields[] = {offsetof(abi::Place, index),
                                                offsetof(abi::Place, rank)};

  void move_to(Value* thread, Value* place, bool is_volatile = false) {
    for (const auto [first, offset] : zip(firsts_, kAdvancingFields)) {
      Value* now = builder_.CreateAdd(first, thread, "", /*HasNUW=*/true, /*HasNSW=*/true);
      builder_.CreateStore(now, field_address(builder_, place, offset), is_volatile);
    }
  }

  // Most kernels open with `if (i < n)`, which holds for every thread of nearly every row. A first
  // loop finds that out, and LLVM then makes a copy of the second that needs no masked stores.
  void skip_guard_in_full_rows() {
    auto* guard = dyn_cast<BranchInst>(row_.body->getTerminator());
    if (guard == nullptr || guard->isUnconditional() || !all_of(*row_.body, is_repeatable)) return;
    const bool leaves_if_true = only_returns(*guard->getSuccessor(0));
    if (leaves_if_true == only_returns(*guard->getSuccessor(1))) return;

    BasicBlock* check = new_block();
    enter(check);
    PHINode* thread = counter(builder_.getInt32Ty(), prologue_);
    PHINode* leavers = counter(builder_.getInt32Ty(), prologue_);
    move_to(thread, row_.place);
    ValueToValueMapTy copies;
    for (Instruction& instruction : *row_.body) {
      if (&instruction == guard) break;
      if (instruction.isDebugOrPseudoInst()) continue;
      Instruction* copy = builder_.Insert(instruction.clone());
      RemapInstruction(copy, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      copies[&instruction] = copy;
      // LLVM would otherwise freeze the comparison itself, which AVX2 does slowly for a vector.
      if (!isa<ICmpInst>(copy)) continue;
      for (Use& operand : copy->operands()) operand = IRBuilder<>(copy).CreateFreeze(operand);
    }
    Value* condition = guard->getCondition();
    Value* copy = copies.count(condition) != 0 ? &*copies[condition] : condition;
    Value* leaves = leaves_if_true ? copy : builder_.CreateNot(copy);
    Value* total = builder_.CreateAdd(leavers, builder_.CreateZExt(leaves, leavers->getType()));
    leavers->addIncoming(total, check);
    BasicBlock* checked = new_block();
    loop_while_threads_remain(thread, checked);

    builder_.SetInsertPoint(checked);
    Value* is_full = builder_.CreateIsNull(total);
    IRBuilder<> at_guard(guard);
    guard->setCondition(
        at_guard.CreateSelect(is_full, at_guard.getInt1(!leaves_if_true), condition));
  }

  BasicBlock* new_block() {
    return BasicBlock::Create(builder_.getContext(), "", prologue_->getParent());
  }

  void enter(BasicBlock* block) {
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
  }

  PHINode* starting_with(Constant* value, BasicBlock* from) {
    PHINode* phi = builder_.CreatePHI(value->getType(), 2);
    phi->addIncoming(value, from);
    return phi;
  }

  PHINode* counter(Type* type, BasicBlock* from) {
    return starting_with(Constant::getNullValue(type), from);
  }

  Value* advance(PHINode* phi) {
    Value* next = builder_.CreateAdd(phi, ConstantInt::get(phi->getType(), 1), "", true, true);
    phi->addIncoming(next, builder_.GetInsertBlock());
    return next;
  }

  // Rows are short. Unrolled, the loop would take longer to compile, and be too wide for many.
  void loop_while_threads_remain(PHINode* thread, BasicBlock* after) {
    BranchInst* latch = builder_.CreateCondBr(builder_.CreateICmpULT(advance(thread), row_.count),
                                              thread->getParent(), after);
    LLVMContext& context = builder_.getContext();
    Metadata* once = ConstantAsMetadata::get(builder_.getInt32(1));
    MDNode* loop = MDNode::getDistinct(
        context,
        {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable")),
         MDNode::get(context, {MDString::get(context, "llvm.loop.interleave.count"), once})});
    loop->replaceOperandWith(0, loop);
    latch->setMetadata(LLVMContext::MD_loop, loop);
  }

  void redirect_returns() {
    for (BasicBlock& block : *prologue_->getParent()) {
      if (auto* exit = dyn_cast_or_null<ReturnInst>(block.getTerminator())) {
        IRBuilder<>(exit).CreateBr(thread_done_);
        exit->eraseFromParent();
      }
    }
  }

  Value* array_for_threads(Type* type) {
    return IRBuilder<>(&prologue_->front())
        .CreateAlloca(ArrayType::get(type, abi::kMaxThreadsPerBlock));
  }

  Value* own_element(Value* array, Type* type) {
    return builder_.CreateInBoundsGEP(type, array, thread_);
  }

  // The loop at this level advances, and those inside it start again.
  void begin_next_trip(Value* level) {
    for (size_t i = 0; i < trips_.size(); ++i) {
      Value* own_level = builder_.getInt8(i + 1);
      Value* advances =
          builder_.CreateZExt(builder_.CreateICmpEQ(level, own_level), trips_[i]->getType());
      Value* next =
          builder_.CreateSelect(builder_.CreateICmpULT(level, own_level), builder_.getInt64(0),
                                builder_.CreateAdd(trips_[i], advances));
      trips_[i]->addIncoming(next, builder_.GetInsertBlock());
    }
  }

  // Returns the thread's new level.
  Value* take_one_trip(Value* level, Value* all_at_level) {
    Value* own = own_element(levels_, level->getType());
    Value* waits_at = builder_.CreateLoad(level->getType(), own);
    builder_.CreateCondBr(builder_.CreateOr(all_at_level, builder_.CreateICmpEQ(waits_at, level)),
                          row_.body, thread_done_);

    DenseMap<BasicBlock*, Value*> level_after{{next_thread_, waits_at}};
    // Inner loops first, since their steps may be variables of outer ones.
    for (size_t depth = row_.nest.size(); depth > 0; --depth) {
      const RestartableLoop& loop = row_.nest[depth - 1];
      for (const RestartableLoop::Variable& variable : loop.variables) {
        variable.phi->replaceAllUsesWith(value_on_trip(trips_[depth - 1], variable, loop));
      }
      for (const RestartableLoop::Variable& variable : loop.variables) {
        variable.phi->eraseFromParent();
      }
      loop.latch->getTerminator()->replaceSuccessorWith(loop.header, thread_done_);
      level_after[loop.latch] = builder_.getInt8(depth);
    }

    builder_.SetInsertPoint(thread_done_);
    PHINode* reached = builder_.CreatePHI(level->getType(), 0);
    for (BasicBlock* from : predecessors(thread_done_)) {
      Value* known = level_after.lookup(from);
      reached->addIncoming(known != nullptr ? known : builder_.getInt8(0), from);
    }
    builder_.CreateStore(reached, own);
    return reached;
  }

  // A counter is computed, which shows the vectoriser that neighbouring threads touch neighbouring
  // elements. Any other variable is kept from one trip to the next.
  Value* value_on_trip(Value* trip, const RestartableLoop::Variable& variable,
                       const RestartableLoop& loop) {
    Type* type = variable.phi->getType();
    Value* first = variable.phi->getIncomingValueForBlock(loop.predecessor);
    Value* next = variable.phi->getIncomingValueForBlock(loop.latch);
    builder_.SetInsertPoint(loop.predecessor->getTerminator());
    if (variable.step != nullptr) {
      Value* distance = builder_.CreateMul(builder_.CreateZExtOrTrunc(trip, type), variable.step);
      return builder_.CreateBinOp(cast<BinaryOperator>(next)->getOpcode(), first, distance);
    }
    Value* kept = own_element(array_for_threads(type), type);
    Value* value =
        builder_.CreateSelect(builder_.CreateIsNull(trip), first, builder_.CreateLoad(type, kept));
    builder_.SetInsertPoint(loop.latch->getTerminator());
    builder_.CreateStore(next, kept);
    return value;
  }

  IRBuilderBase& builder_;
  const Row& row_;
  BasicBlock* prologue_;
  BasicBlock* next_row_ = new_block();
  BasicBlock* next_thread_ = new_block();
  BasicBlock* thread_done_ = new_block();
  SmallVector<PHINode*, 2> trips_;  // of each loop of the nest
  PHINode* thread_ = nullptr;
  Value* levels_ = nullptr;
  SmallVector<Value*, 2> firsts_;  // the first thread's kAdvancingFields
};

}  // namespace

void loop_over_row(IRBuilderBase& builder, const Row& row) { RowLoopBuilder(builder, row).build(); }

}  // namespace hit::compiler
