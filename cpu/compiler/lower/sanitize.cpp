// The compiler's half of --hit-sanitize. It runs before optimisation, which could drop or merge the
// very access that is wrong.
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// The executor's own data, which the inlined device library reads.
bool belongs_to_executor(const Value& object) {
  if (const auto* load = dyn_cast<LoadInst>(&object)) {
    return is_call_to(*getUnderlyingObject(load->getPointerOperand()), kThreadMarker);
  }
  return object.getName() == kHostVariable || is_call_to(object, kThreadMarker) ||
         is_call_to(object, kBlockMarker) || is_call_to(object, kPlaceMarker);
}

bool is_executor_data(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, [](const Value* object) {
    return belongs_to_executor(*object) || is_coverage_data(*object);
  });
}

Constant* describe_access(const Instruction& instruction, const MemoryAccess& access,
                          Module& module) {
  uint64_t flags = 0;
  if (access.writes) flags |= abi::Access::kWrite;
  if (instruction.isAtomic() || instruction.isVolatile()) flags |= abi::Access::kSynchronizing;
  return add_constant(module, ConstantStruct::getAnon(
                                  {ConstantInt::get(Type::getInt64Ty(module.getContext()), flags),
                                   add_string(module, source_location(instruction))}));
}

void check_bounds(Instruction& instruction, const MemoryAccess& access) {
  Module& module = *instruction.getModule();
  const DataLayout& layout = module.getDataLayout();
  IRBuilder<> builder(&instruction);
  Value* object = getUnderlyingObject(access.address, /*MaxLookup=*/0);
  uint64_t object_size = 0;  // which dynamic shared memory keeps
  if (auto* variable = dyn_cast<GlobalVariable>(object)) {
    if (!variable->isDeclaration()) object_size = layout.getTypeAllocSize(variable->getValueType());
  } else if (!isa<AllocaInst>(object) || !getObjectSize(object, object_size, layout, nullptr)) {
    object = ConstantPointerNull::get(builder.getPtrTy());
  }
  call_host(builder, offsetof(abi::Host, check_bounds), builder.getVoidTy(),
            {describe_access(instruction, access, module), access.address,
             builder.CreateZExt(access.size, builder.getInt64Ty()), object,
             builder.getInt64(object_size)});
}

void check_race(Instruction& instruction, const MemoryAccess& access) {
  if (isa<AllocaInst>(getUnderlyingObject(access.address))) return;
  IRBuilder<> builder(instruction.getNextNode());
  call_host(builder, offsetof(abi::Host, check_race), builder.getVoidTy(),
            {describe_access(instruction, access, *instruction.getModule()), access.address,
             builder.CreateZExt(access.size, builder.getInt64Ty())});
}

bool publishes(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction))
    return isReleaseOrStronger(store->getOrdering());
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return isReleaseOrStronger(update->getOrdering());
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return isReleaseOrStronger(swap->getSuccessOrdering());
  return isa<FenceInst>(instruction);
}

}  // namespace

void instrument(Module& module, std::vector<Kernel>& kernels, Sanitizer sanitizer) {
  if (sanitizer == Sanitizer::kNone) return;
  for (Kernel& kernel : kernels) {
    kernel.flags |= sanitizer == Sanitizer::kRace ? abi::KernelRecord::kChecksRaces
                                                  : abi::KernelRecord::kChecksMemory;
  }
  std::vector<Instruction*> program;
  for (Function& function : module) {
    if (!function.hasFnAttribute(kProgramTag)) continue;
    for (Instruction& instruction : instructions(function)) program.push_back(&instruction);
  }
  for (Instruction* instruction : program) {
    if (sanitizer == Sanitizer::kRace && publishes(*instruction)) {
      IRBuilder<> builder(instruction);
      call_host(builder, offsetof(abi::Host, note_fence), builder.getVoidTy(), {});
    }
    for (const MemoryAccess& access : memory_accesses(*instruction)) {
      if (is_executor_data(access.address)) continue;
      (sanitizer == Sanitizer::kMemory ? check_bounds : check_race)(*instruction, access);
    }
  }
}

}  // namespace hit::compiler
