#include "compiler/lower/row_loop.h"

#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

bool only_returns(const BasicBlock& block) {
  const Instruction* first = block.getFirstNonPHIOrDbg();
  const auto* jump = dyn_cast<BranchInst>(first);
  if (jump != nullptr && jump->isUnconditional())
    first = jump->getSuccessor(0)->getFirstNonPHIOrDbg();
  return isa<ReturnInst>(first);
}

// Builds this, where only a strided loop needs the lines with `running`:
//
//   for (trip = 0; any is running; ++trip)
//     for (thread = 0; thread < count; ++thread)
//       if (running[thread])
//         running[thread] = the body, up to its return (false) or the end of this trip (true);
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
    if (row_.strided_loop) {
      running_ = array_for_threads(builder_.getInt8Ty());
      builder_.CreateMemSet(running_, builder_.getInt8(1), row_.count, Align(1));
    }

    BasicBlock* start = builder_.GetInsertBlock();
    enter(next_row_);
    trip_ = counter(builder_.getInt64Ty(), start);
    PHINode* ended_before = counter(builder_.getInt32Ty(), start);
    Value* none_ended = builder_.CreateIsNull(ended_before);
    enter(next_thread_);
    thread_ = counter(builder_.getInt32Ty(), next_row_);
    PHINode* ended = counter(builder_.getInt32Ty(), next_row_);
    move_to(thread_, row_.place);
    if (row_.known_place != nullptr) move_to(thread_, row_.known_place, /*is_volatile=*/true);
    Value* continues = builder_.getInt8(0);
    if (row_.strided_loop) {
      continues = take_one_trip(*row_.strided_loop, none_ended);
    } else {
      builder_.CreateBr(row_.body);
    }

    builder_.SetInsertPoint(thread_done_);
    Value* ended_now = builder_.CreateAdd(
        ended, builder_.CreateZExt(builder_.CreateXor(continues, 1), ended->getType()));
    ended->addIncoming(ended_now, thread_done_);
    BasicBlock* row_done = new_block();
    builder_.CreateCondBr(builder_.CreateICmpULT(advance(thread_), row_.count), next_thread_,
                          row_done);

    builder_.SetInsertPoint(row_done);
    advance(trip_);
    ended_before->addIncoming(ended_now, row_done);
    BasicBlock* end = new_block();
    builder_.CreateCondBr(
        row_.strided_loop ? builder_.CreateICmpULT(ended_now, row_.count) : builder_.getFalse(),
        next_row_, end);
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
    for (Instruction& instruction : row_.body->instructionsWithoutDebug()) {
      if (&instruction == guard) break;
      Instruction* copy = builder_.Insert(instruction.clone());
      RemapInstruction(copy, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      copies[&instruction] = copy;
    }
    Value* condition = guard->getCondition();
    Value* copy = copies.count(condition) != 0 ? &*copies[condition] : condition;
    Value* leaves = leaves_if_true ? copy : builder_.CreateNot(copy);
    Value* total = builder_.CreateAdd(leavers, builder_.CreateZExt(leaves, leavers->getType()));
    leavers->addIncoming(total, check);
    BasicBlock* checked = new_block();
    builder_.CreateCondBr(builder_.CreateICmpULT(advance(thread), row_.count), check, checked);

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

  PHINode* counter(Type* type, BasicBlock* from) {
    PHINode* phi = builder_.CreatePHI(type, 2);
    phi->addIncoming(Constant::getNullValue(type), from);
    return phi;
  }

  Value* advance(PHINode* phi) {
    Value* next = builder_.CreateAdd(phi, ConstantInt::get(phi->getType(), 1), "", true, true);
    phi->addIncoming(next, builder_.GetInsertBlock());
    return next;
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

  // Returns whether the thread has more trips to take.
  Value* take_one_trip(const RestartableLoop& loop, Value* none_ended) {
    Type* flag = builder_.getInt8Ty();
    Value* running = own_element(running_, flag);
    Value* is_running = builder_.CreateIsNotNull(builder_.CreateLoad(flag, running));
    builder_.CreateCondBr(builder_.CreateOr(none_ended, is_running), row_.body, thread_done_);

    for (const RestartableLoop::Variable& variable : loop.variables) {
      variable.phi->replaceAllUsesWith(value_on_this_trip(variable, loop));
    }
    for (const RestartableLoop::Variable& variable : loop.variables)
      variable.phi->eraseFromParent();
    loop.latch->getTerminator()->replaceSuccessorWith(loop.header, thread_done_);

    builder_.SetInsertPoint(thread_done_);
    PHINode* continues = builder_.CreatePHI(flag, 0);
    for (BasicBlock* from : predecessors(thread_done_)) {
      continues->addIncoming(builder_.getInt8(from == loop.latch), from);
    }
    builder_.CreateStore(continues, running);
    return continues;
  }

  // A counter is computed, which shows the vectoriser that neighbouring threads touch neighbouring
  // elements. Any other variable is kept from one trip to the next.
  Value* value_on_this_trip(const RestartableLoop::Variable& variable,
                            const RestartableLoop& loop) {
    Type* type = variable.phi->getType();
    Value* first = variable.phi->getIncomingValueForBlock(loop.predecessor);
    Value* next = variable.phi->getIncomingValueForBlock(loop.latch);
    builder_.SetInsertPoint(loop.predecessor->getTerminator());
    if (variable.step != nullptr) {
      Value* distance = builder_.CreateMul(builder_.CreateZExtOrTrunc(trip_, type), variable.step);
      return builder_.CreateBinOp(cast<BinaryOperator>(next)->getOpcode(), first, distance);
    }
    Value* kept = own_element(array_for_threads(type), type);
    Value* value =
        builder_.CreateSelect(builder_.CreateIsNull(trip_), first, builder_.CreateLoad(type, kept));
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
  PHINode* trip_ = nullptr;
  PHINode* thread_ = nullptr;
  Value* running_ = nullptr;
  SmallVector<Value*, 2> firsts_;  // the first thread's kAdvancingFields
};

}  // namespace

void loop_over_row(IRBuilderBase& builder, const Row& row) { RowLoopBuilder(builder, row).build(); }

}  // namespace hit::compiler
