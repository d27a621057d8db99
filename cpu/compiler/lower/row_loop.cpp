#include "compiler/lower/row_loop.h"

#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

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
    const size_t offsets[] = {offsetof(abi::Place, index), offsetof(abi::Place, rank)};
    const auto load_first = [&](size_t offset) {
      return builder_.CreateLoad(builder_.getInt32Ty(),
                                 field_address(builder_, row_.place, offset));
    };
    Value* const firsts[] = {load_first(offsets[0]), load_first(offsets[1])};
    redirect_returns();
    if (row_.strided_loop) {
      running_ = array_for_threads(builder_.getInt8Ty());
      builder_.CreateMemSet(running_, builder_.getInt8(1), row_.count, Align(1));
    }

    enter(next_row_);
    trip_ = counter(builder_.getInt64Ty(), prologue_);
    enter(next_thread_);
    thread_ = counter(builder_.getInt32Ty(), next_row_);
    PHINode* any_running = counter(builder_.getInt8Ty(), next_row_);
    for (int i = 0; i < 2; ++i) {
      Value* now = builder_.CreateAdd(firsts[i], thread_, "", /*HasNUW=*/true, /*HasNSW=*/true);
      builder_.CreateStore(now, field_address(builder_, row_.place, offsets[i]));
      if (row_.known_place == nullptr) continue;
      builder_.CreateStore(now, field_address(builder_, row_.known_place, offsets[i]),
                           /*isVolatile=*/true);
    }
    Value* still_running = builder_.getInt8(0);
    if (row_.strided_loop) {
      still_running = take_one_trip(*row_.strided_loop);
    } else {
      builder_.CreateBr(row_.body);
    }

    builder_.SetInsertPoint(thread_done_);
    Value* any = builder_.CreateOr(any_running, still_running);
    any_running->addIncoming(any, thread_done_);
    BasicBlock* row_done = new_block();
    builder_.CreateCondBr(builder_.CreateICmpULT(advance(thread_), row_.count), next_thread_,
                          row_done);

    builder_.SetInsertPoint(row_done);
    advance(trip_);
    BasicBlock* end = new_block();
    builder_.CreateCondBr(builder_.CreateIsNotNull(any), next_row_, end);
    ReturnInst::Create(builder_.getContext(), end);
  }

 private:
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
  Value* take_one_trip(const RestartableLoop& loop) {
    Type* flag = builder_.getInt8Ty();
    Value* running = own_element(running_, flag);
    builder_.CreateCondBr(builder_.CreateIsNotNull(builder_.CreateLoad(flag, running)), row_.body,
                          thread_done_);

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
};

}  // namespace

void loop_over_row(IRBuilderBase& builder, const Row& row) { RowLoopBuilder(builder, row).build(); }

}  // namespace hit::compiler
