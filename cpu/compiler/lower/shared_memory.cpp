// Turns __shared__ variables into offsets in the running block's memory.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>

#include "compiler/error.h"
#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

using Variables = SetVector<GlobalVariable*>;

// The address stops being a constant, so expressions over it become instructions.
void expand_constant_users(Constant& constant) {
  const SetVector<User*> users(constant.user_begin(), constant.user_end());
  for (User* user : users) {
    auto* expression = dyn_cast<ConstantExpr>(user);
    if (expression == nullptr) continue;
    expand_constant_users(*expression);
    SmallDenseMap<Function*, Instruction*> expanded;
    for (Use& use : make_early_inc_range(expression->uses())) {
      auto* instruction = dyn_cast<Instruction>(use.getUser());
      if (instruction == nullptr) continue;
      Function* function = instruction->getFunction();
      Instruction*& copy = expanded[function];
      if (copy == nullptr) {
        copy = IRBuilder<>(&function->front().front()).Insert(expression->getAsInstruction());
      }
      use.set(copy);
    }
  }
}

struct Layout {
  DenseMap<GlobalVariable*, uint64_t> offsets;
  uint64_t size = 0;
  Align dynamic_alignment{16};

  void add(const Variables& variables) {
    for (GlobalVariable* variable : variables) {
      const DataLayout& data = variable->getParent()->getDataLayout();
      const Align alignment =
          data.getValueOrABITypeAlignment(variable->getAlign(), variable->getValueType());
      if (variable->isDeclaration()) {
        dynamic_alignment = std::max(dynamic_alignment, alignment);
      } else if (const uint64_t offset = alignTo(size, alignment);
                 offsets.try_emplace(variable, offset).second) {
        size = offset + data.getTypeAllocSize(variable->getValueType());
      }
    }
  }
};

void rewrite(Function& function, const Variables& variables, const Layout& layout) {
  IRBuilder<> builder(&function.front().front());
  Value* block = call_marker(builder, kBlockMarker);
  for (GlobalVariable* variable : variables) {
    const size_t field = variable->isDeclaration() ? offsetof(abi::Block, dynamic_shared)
                                                   : offsetof(abi::Block, shared);
    Value* base = builder.CreateLoad(builder.getPtrTy(), field_address(builder, block, field));
    variable->replaceUsesWithIf(
        field_address(builder, base, layout.offsets.lookup(variable)),
        [&](Use& use) { return cast<Instruction>(use.getUser())->getFunction() == &function; });
  }
}

// One with an order stronger than relaxed is also a fence for the thread's other accesses.
void tag_shared_atomics(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
    if (update == nullptr && swap == nullptr) continue;
    const auto* variable =
        dyn_cast<GlobalVariable>(getUnderlyingObject(instruction.getOperand(0), /*MaxLookup=*/0));
    const AtomicOrdering order =
        update != nullptr ? update->getOrdering() : swap->getMergedOrdering();
    if (variable != nullptr && variable->hasAttribute(kSharedTag) &&
        order == AtomicOrdering::Monotonic) {
      instruction.setMetadata(kWithinBlockTag, MDNode::get(function.getContext(), {}));
    }
  }
}

bool calls_program(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && !is_call_to(*call, kFailedAssertion) &&
           (call->isIndirectCall() || (call->getCalledFunction() != nullptr &&
                                       call->getCalledFunction()->hasFnAttribute(kProgramTag)));
  });
}

}  // namespace

void allocate_shared_memory(Module& module, std::vector<Kernel>& kernels) {
  MapVector<Function*, Variables> used_by;
  Variables all;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.hasAttribute(kSharedTag)) continue;
    all.insert(&variable);
    expand_constant_users(variable);
    variable.removeDeadConstantUsers();
    for (User* user : variable.users()) {
      if (!isa<Instruction>(user)) {
        throw Error("the address of the shared variable '" + demangle(variable.getName().str()) +
                    "' is used as a constant, which the CPU device doesn't support");
      }
      used_by[cast<Instruction>(user)->getFunction()].insert(&variable);
    }
  }

  for (const auto& [function, variables] : used_by) tag_shared_atomics(*function);

  // A function that wasn't inlined finds its variables at the same offsets under every kernel.
  Layout common;
  for (const auto& [function, variables] : used_by) {
    if (!is_kernel(*function)) common.add(variables);
  }
  for (const auto& [function, variables] : used_by) {
    if (!is_kernel(*function)) rewrite(*function, variables, common);
  }

  for (Kernel& kernel : kernels) {
    Layout layout = calls_program(*kernel.function) ? common : Layout();
    layout.add(used_by[kernel.function]);
    if (layout.size > abi::kMaxSharedBytes) {
      throw Error("kernel " + demangle(kernel.name) + " needs " + std::to_string(layout.size) +
                  " bytes of shared memory; the limit is " + std::to_string(abi::kMaxSharedBytes));
    }
    rewrite(*kernel.function, used_by[kernel.function], layout);
    kernel.static_shared_bytes = layout.size;
    kernel.dynamic_shared_offset = alignTo(layout.size, layout.dynamic_alignment);
  }
  for (GlobalVariable* variable : all) variable->eraseFromParent();
}

}  // namespace hit::compiler
