// Lets a debugger print threadIdx and its kin, which in HIP's headers are empty objects. It takes no
// code: their debug information leads from a thread-local variable to the executor's own records.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DIBuilder.h>

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

struct Coordinate {
  const char* name;
  std::vector<uint64_t> path;  // from the running thread
};

std::vector<uint64_t> in_block(size_t offset) {
  return {dwarf::DW_OP_plus_uconst, offsetof(abi::Thread, block), dwarf::DW_OP_deref,
          dwarf::DW_OP_plus_uconst, offset};
}

DIType* triple_type(DIBuilder& builder) {
  constexpr unsigned kBits = 32;
  DIType* number = builder.createBasicType("unsigned int", kBits, dwarf::DW_ATE_unsigned);
  SmallVector<Metadata*> members;
  for (const char* axis : {"x", "y", "z"}) {
    members.push_back(builder.createMemberType(nullptr, axis, nullptr, 0, kBits, 0,
                                               members.size() * kBits, DINode::FlagZero, number));
  }
  return builder.createStructType(nullptr, "hit_coordinates", nullptr, 0, members.size() * kBits, 0,
                                  DINode::FlagZero, nullptr, builder.getOrCreateArray(members));
}

}  // namespace

void describe_coordinates(Module& module) {
  const Coordinate coordinates[] = {{"threadIdx", {}},
                                    {"blockIdx", in_block(offsetof(abi::Block, index))},
                                    {"blockDim", in_block(offsetof(abi::Block, size))},
                                    {"gridDim", in_block(offsetof(abi::Block, grid_size))}};
  PointerType* pointer = PointerType::get(module.getContext(), 0);
  auto* running = new GlobalVariable(module, pointer, false, GlobalValue::ExternalLinkage,
                                     ConstantPointerNull::get(pointer), abi::kRunningSymbol,
                                     nullptr, GlobalValue::GeneralDynamicTLSModel);
  for (DICompileUnit* unit : module.debug_compile_units()) {
    SmallVector<Metadata*> variables;
    for (DIGlobalVariableExpression* known : unit->getGlobalVariables()) {
      const StringRef name = known->getVariable()->getName();
      if (none_of(coordinates, [&](const Coordinate& each) { return name == each.name; })) {
        variables.push_back(known);
      }
    }
    DIBuilder builder(module);
    DIType* type = triple_type(builder);
    for (const auto& [name, path] : coordinates) {
      std::vector<uint64_t> location{dwarf::DW_OP_deref, dwarf::DW_OP_deref};
      append_range(location, path);
      DIGlobalVariableExpression* variable = builder.createGlobalVariableExpression(
          unit, name, "", unit->getFile(), 0, type, /*IsLocalToUnit=*/true, /*isDefined=*/true,
          builder.createExpression(location));
      running->addDebugInfo(variable);
      variables.push_back(variable);
    }
    unit->replaceGlobalVariables(MDTuple::get(module.getContext(), variables));
  }
}

}  // namespace hit::compiler
