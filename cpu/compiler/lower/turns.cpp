// Calling a coroutine once for each lane costs more than most of them do between two barriers. So
// the function that starts it, and the one that resumes it, each become a loop over an abi::Turn:
//
//   for each lane in turn->lanes:
//     *turn->running = thread; site = nullptr;
//     the function's body;
//     note the site and the operand, in the thread and in the turn;
#include "compiler/lower/turns.h"

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

enum class Half { kStart, kResume };

// These carry a thread's site and operand through the optimiser, and end as registers.
constexpr char kSiteVariable[] = "__hit_site";
constexpr char kOperandVariable[] = "__hit_operand";

GlobalVariable* carrier(Module& module, StringRef name) {
  Type* word = Type::getInt64Ty(module.getContext());
  auto* variable = cast<GlobalVariable>(module.getOrInsertGlobal(name, word));
  variable->setInitializer(Constant::getNullValue(word));
  variable->setVisibility(GlobalValue::HiddenVisibility);
  return variable;
}

// What the optimiser has inferred about the body doesn't hold for the loop.
Function* successor_of(Function& old) {
  IRBuilder<> builder(old.getContext());
  auto* type = FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false);
  Function* function = Function::Create(type, GlobalValue::ExternalLinkage, "", old.getParent());
  function->takeName(&old);
  function->setVisibility(GlobalValue::HiddenVisibility);
  for (const Attribute& attribute : old.getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute() || attribute.hasAttribute(Attribute::UWTable)) {
      function->addFnAttr(attribute);
    }
  }
  function->setSubprogram(old.getSubprogram());
  move_body(old, *function);
  return function;
}

Value* local_in_place_of(IRBuilderBase& builder, StringRef name) {
  Function* function = builder.GetInsertBlock()->getParent();
  Value* local = builder.CreateAlloca(builder.getInt64Ty());
  carrier(*function->getParent(), name)->replaceUsesWithIf(local, [&](Use& use) {
    return cast<Instruction>(use.getUser())->getFunction() == function;
  });
  return local;
}

Function* make_loop(Function& old, Half half) {
  Function* function = successor_of(old);
  LLVMContext& context = function->getContext();
  BasicBlock* body = &function->front();
  BasicBlock* next_lane = BasicBlock::Create(context, "", function, body);
  BasicBlock* prologue = BasicBlock::Create(context, "", function, next_lane);
  BasicBlock* lane_done = BasicBlock::Create(context, "", function);
  for (Instruction& instruction : make_early_inc_range(instructions(*function))) {
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && isa<Constant>(variable->getArraySize())) {
      instruction.moveBefore(*prologue, prologue->end());
    } else if (isa<ReturnInst>(instruction)) {
      IRBuilder<>(&instruction).CreateBr(lane_done);
      instruction.eraseFromParent();
    }
  }

  IRBuilder<> builder(prologue);
  Type *word = builder.getInt64Ty(), *pointer = builder.getPtrTy();
  Value* turn = function->getArg(0);
  const auto load = [&](Type* type, Value* base, size_t offset) {
    return builder.CreateLoad(type, field_address(builder, base, offset));
  };
  const auto store = [&](Value* value, Value* base, size_t offset) {
    builder.CreateStore(value, field_address(builder, base, offset));
  };
  Value* first_lane = load(pointer, turn, offsetof(abi::Turn, first_lane));
  Value* stride = load(word, turn, offsetof(abi::Turn, bytes_per_lane));
  Value* lanes = load(word, turn, offsetof(abi::Turn, lanes));
  Value* running = load(pointer, turn, offsetof(abi::Turn, running));
  Value* own_site = local_in_place_of(builder, kSiteVariable);
  Value* own_operand = local_in_place_of(builder, kOperandVariable);
  builder.CreateBr(next_lane);

  builder.SetInsertPoint(next_lane);
  const auto variable = [&](Value* initial) {
    PHINode* phi = builder.CreatePHI(word, 2);
    phi->addIncoming(initial, prologue);
    return phi;
  };
  PHINode* left = variable(lanes);
  PHINode* sum = variable(builder.getInt64(0));
  // The sites are all one if the bits that any has are those that all have.
  PHINode* any_site = variable(builder.getInt64(0));
  PHINode* all_sites = variable(Constant::getAllOnesValue(word));
  Value* lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue());
  Value* thread =
      builder.CreateGEP(builder.getInt8Ty(), first_lane, builder.CreateMul(lane, stride));
  builder.CreateStore(thread, running);
  // The handler of a crash reads it.
  builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  builder.CreateStore(Constant::getNullValue(pointer), own_site);
  builder.CreateStore(builder.getInt64(0), own_operand);
  old.getArg(0)->replaceAllUsesWith(
      half == Half::kStart ? thread : load(pointer, thread, offsetof(abi::Thread, frame)));
  builder.CreateBr(body);

  builder.SetInsertPoint(lane_done);
  const auto update = [&](PHINode* phi, Instruction::BinaryOps operation, Value* operand) {
    Value* next = builder.CreateBinOp(operation, phi, operand);
    phi->addIncoming(next, lane_done);
    return next;
  };
  Value* site = builder.CreatePtrToInt(builder.CreateLoad(pointer, own_site), word);
  Value* operand = builder.CreateLoad(word, own_operand);
  store(site, thread, offsetof(abi::Thread, site));
  store(operand, thread, offsetof(abi::Thread, operand));
  Value* total = update(sum, Instruction::Add, operand);
  Value* any = update(any_site, Instruction::Or, site);
  Value* all = update(all_sites, Instruction::And, site);
  Value* rest = update(left, Instruction::And, builder.CreateSub(left, builder.getInt64(1)));
  BasicBlock* end = BasicBlock::Create(context, "", function);
  builder.CreateCondBr(builder.CreateIsNull(rest), end, next_lane);

  builder.SetInsertPoint(end);
  store(builder.CreateXor(any, all), turn, offsetof(abi::Turn, parted));
  store(total, turn, offsetof(abi::Turn, sum));
  builder.CreateRetVoid();

  old.replaceAllUsesWith(function);
  old.eraseFromParent();
  return function;
}

}  // namespace

std::vector<CallInst*> suspensions_of(Function& function) {
  std::vector<CallInst*> suspensions;
  for (Instruction& instruction : instructions(function)) {
    if (host_service(instruction) == offsetof(abi::Host, suspend)) {
      suspensions.push_back(cast<CallInst>(&instruction));
    }
  }
  return suspensions;
}

void leave_site_and_operand(CallInst& suspension) {
  Module& module = *suspension.getModule();
  IRBuilder<> builder(&suspension);
  builder.CreateStore(suspension.getArgOperand(1), carrier(module, kSiteVariable));
  builder.CreateStore(suspension.getArgOperand(2), carrier(module, kOperandVariable));
}

void loop_over_lanes(Module& module, std::vector<Kernel>& kernels) {
  for (Kernel& kernel : kernels) {
    if (!kernel.takes_turns()) continue;
    const std::string name = kernel.function->getName().str();
    kernel.function = make_loop(*kernel.function, Half::kStart);
    if (kernel.gang_size != 0) kernel.resume = kernel.function;
    // There is none if the optimiser found every wait to be out of reach.
    if (Function* resume = module.getFunction(name + ".resume")) {
      kernel.resume = make_loop(*resume, Half::kResume);
    }
  }
}

}  // namespace hit::compiler
