// Writes a gang's function by its Plan. Masks and phis are variables, which LLVM later puts in registers.
#include <llvm/ADT/SetVector.h>

#include "compiler/lower/gangs/lanes.h"
#include "compiler/lower/gangs/plan.h"
#include "compiler/lower/ir.h"

namespace hit::compiler {

using namespace llvm;

namespace {

class GangBuilder {
 public:
  GangBuilder(const Plan& plan, const GangTarget& target, Function& function)
      : plan_(plan),
        target_(target),
        function_(function),
        builder_(function.getContext()),
        values_(builder_, plan.shapes(), target) {}

  void build(Function& kernel) {
    for (Argument& argument : kernel.args()) {
      values_.define(argument, {function_.getArg(argument.getArgNo())});
    }
    builder_.SetInsertPoint(new_block());
    frame_ = load_frame(builder_, call_marker(builder_, kThreadMarker));
    Type* mask_type = values_.vector_type(builder_.getInt1Ty());
    no_lanes_ = Constant::getNullValue(mask_type);
    for (const Plan::Block& block : plan_.blocks()) {
      Place& place = places_.emplace_back();
      if (block.only_leaves) continue;
      place = {block.is_tested ? new_block() : nullptr, new_block(), new_variable(mask_type)};
      if (block.is_awaited) builder_.CreateStore(no_lanes_, place.mask);
    }
    Value* members = load_invariant(builder_, builder_.getIntNTy(target_.size),
                                    field_address(builder_, frame_, offsetof(abi::Gang, members)));
    builder_.CreateStore(builder_.CreateBitCast(members, mask_type), places_.front().mask);
    builder_.CreateBr(places_.front().body);
    end_ = new_block();
    ReturnInst::Create(builder_.getContext(), end_);

    for (const auto [block, place] : zip(plan_.blocks(), places_)) {
      if (place.test != nullptr) write_test(block, place);
      if (place.body != nullptr) write_body(block, place);
    }
  }

 private:
  // Where one of the kernel's blocks is in the gang's function.
  struct Place {
    BasicBlock* test = nullptr;  // skips the body if no lane has come
    BasicBlock* body = nullptr;
    AllocaInst* mask = nullptr;
  };

  BasicBlock* new_block() { return BasicBlock::Create(builder_.getContext(), "", &function_); }

  AllocaInst* new_variable(Type* type) {
    return IRBuilder<>(&function_.front().front()).CreateAlloca(type);
  }

  Value* read(AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  BasicBlock* first_of(const Plan::Numbers& pending, const BasicBlock* surely_reached = nullptr) {
    if (pending.empty()) return end_;
    const unsigned first = *pending.begin();
    return plan_.blocks()[first].source == surely_reached ? places_[first].body
                                                          : places_[first].test;
  }

  // A phi's old values would otherwise be kept for the next trip of a loop.
  void forget_arrivals(const Plan::Block& block, const Place& place) {
    if (!block.is_awaited) return;
    builder_.CreateStore(no_lanes_, place.mask);
    for (const PHINode& phi : block.source->phis()) {
      for (AllocaInst* part : variables_[&phi]) {
        builder_.CreateStore(UndefValue::get(part->getAllocatedType()), part);
      }
    }
  }

  void write_test(const Plan::Block& block, const Place& place) {
    builder_.SetInsertPoint(place.test);
    builder_.SetCurrentDebugLocation({});
    BasicBlock* skip = new_block();
    builder_.CreateCondBr(builder_.CreateOrReduce(read(place.mask)), place.body, skip);
    builder_.SetInsertPoint(skip);
    forget_arrivals(block, place);
    builder_.CreateBr(first_of(block.pending));
  }

  void write_body(const Plan::Block& block, const Place& place) {
    builder_.SetInsertPoint(place.body);
    ActiveLanes lanes(builder_, values_, target_, frame_, read(place.mask));
    for (const PHINode& phi : block.source->phis()) {
      Leaves parts;
      for (AllocaInst* part : variables_[&phi]) parts.push_back(read(part));
      values_.define(phi, parts);
    }
    forget_arrivals(block, place);
    for (Instruction& instruction : *block.source) {
      builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (!isa<PHINode>(instruction) && !instruction.isTerminator())
        run_in_gang(lanes, instruction);
    }
    if (plan_.parts_lanes(block)) return part_lanes(block, lanes);

    Instruction* branch = block.source->getTerminator()->clone();
    branch->dropUnknownNonDebugMetadata();
    for (Use& operand : branch->operands()) operand = values_.first(operand);
    if (isa<UnreachableInst>(branch)) lanes.note_active();
    builder_.Insert(branch);
    for (unsigned i = 0; i < branch->getNumSuccessors(); ++i) {
      BasicBlock* next = branch->getSuccessor(i);
      builder_.SetInsertPoint(new_block());
      branch->setSuccessor(i, builder_.GetInsertBlock());
      send(block, *next, lanes.mask);
      builder_.CreateBr(first_of(plan_.pending_after(block, next), next));
    }
  }

  void part_lanes(const Plan::Block& block, ActiveLanes& lanes) {
    Instruction* branch = block.source->getTerminator();
    const SetVector<BasicBlock*> nexts(succ_begin(branch), succ_end(branch));
    for (BasicBlock* next : nexts) send(block, *next, lanes.those_with(leads_to(*branch, *next)));
    builder_.CreateBr(first_of(plan_.pending_after(block, nexts.getArrayRef())));
  }

  Value* leads_to(Instruction& branch, const BasicBlock& next) {
    Value* condition = values_.vector(branch.getOperand(0));
    auto* choice = dyn_cast<SwitchInst>(&branch);
    if (choice == nullptr) {
      if (branch.getSuccessor(0) != &next) return builder_.CreateNot(condition);
      return branch.getSuccessor(1) == &next ? values_.splat(builder_.getTrue()) : condition;
    }
    const bool is_default = choice->getDefaultDest() == &next;
    Value* matches = no_lanes_;
    for (const auto& each : choice->cases()) {
      if ((each.getCaseSuccessor() == &next) == is_default) continue;
      matches = builder_.CreateOr(
          builder_.CreateICmpEQ(condition, values_.splat(each.getCaseValue())), matches);
    }
    return is_default ? builder_.CreateNot(matches) : matches;
  }

  // Lanes join any that have come to the next block before them.
  void send(const Plan::Block& block, BasicBlock& next, Value* lanes) {
    const unsigned number = plan_.number_of(&next);
    if (plan_.blocks()[number].only_leaves) return;
    const bool joins = block.pending.count(number) != 0;
    AllocaInst* mask = places_[number].mask;
    builder_.CreateStore(joins ? builder_.CreateOr(read(mask), lanes) : lanes, mask);
    for (PHINode& phi : next.phis()) {
      const Leaves parts =
          values_.parts(phi.getIncomingValueForBlock(block.source), values_.shape(&phi));
      SmallVector<AllocaInst*>& variables = variables_[&phi];
      for (size_t i = 0; i < parts.size(); ++i) {
        if (i == variables.size()) variables.push_back(new_variable(parts[i]->getType()));
        builder_.CreateStore(
            joins ? builder_.CreateSelect(lanes, parts[i], read(variables[i])) : parts[i],
            variables[i]);
      }
    }
  }

  const Plan& plan_;
  const GangTarget& target_;
  Function& function_;
  IRBuilder<> builder_;
  GangValues values_;
  std::vector<Place> places_;
  DenseMap<const PHINode*, SmallVector<AllocaInst*>> variables_;
  Value* frame_ = nullptr;
  Constant* no_lanes_ = nullptr;
  BasicBlock* end_ = nullptr;
};

}  // namespace

Function* make_gang_function(Function& kernel, const GangTarget& target) {
  const Plan plan(kernel, target.size);
  if (!plan.is_sound() || (target.is_whole_wave() && !names_all_reads(kernel))) return nullptr;
  Function* function =
      Function::Create(kernel.getFunctionType(), kernel.getLinkage(), "", kernel.getParent());
  function->copyAttributesFrom(&kernel);
  function->setSubprogram(kernel.getSubprogram());
  kernel.setSubprogram(nullptr);
  // The code generator would otherwise estimate a vector's quotients under -ffast-math.
  function->addFnAttr("reciprocal-estimates", "none");
  function->addFnAttr("unsafe-fp-math", "false");
  if (!target.has_avx512) {
    function->addFnAttr("target-features", "+fast-gather");  // or LLVM would branch for each lane
  }
  GangBuilder(plan, target, *function).build(kernel);
  return function;
}

}  // namespace hit::compiler
