#include "compiler/lower/ir.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

namespace hit::compiler {

using namespace llvm;

namespace {

bool belongs_to_executor(const Value& object) {
  if (const auto* load = dyn_cast<LoadInst>(&object)) {
    return is_call_to(*getUnderlyingObject(load->getPointerOperand()), kThreadMarker);
  }
  return object.getName() == kHostVariable || is_call_to(object, kThreadMarker) ||
         is_call_to(object, kBlockMarker) || is_call_to(object, kPlaceMarker);
}

std::string place_of(const DILocation& location) {
  return full_path(*location.getScope()) + ":" + std::to_string(location.getLine());
}

std::string function_name(const Instruction& instruction) {
  const StringRef function = instruction.getFunction()->getName();
  return function.empty() ? "ROCm's device library" : demangle(function.str());
}

const DILocation* location_in_program(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc();
  // The optimiser gives line 0 to what it has merged. A neighbour's line is the next best.
  for (const Instruction* next = instruction.getNextNode();
       next != nullptr && location != nullptr && location->getLine() == 0;
       next = next->getNextNode()) {
    if (next->getDebugLoc()) location = next->getDebugLoc();
  }
  while (location != nullptr && location->getInlinedAt() != nullptr &&
         is_toolchain_header(full_path(*location->getScope()))) {
    location = location->getInlinedAt();
  }
  return location;
}

}  // namespace

bool is_toolchain_header(StringRef path) {
  return path.contains("/hip/amd_detail/") || path.contains("/include/hip/") ||
         path.contains("/lib/clang/") || path.contains("/include/c++/");
}

// Clang splits a path at whatever prefix it shares with the working directory.
std::string full_path(const DIScope& scope) {
  SmallString<256> path(scope.getFilename());
  if (sys::path::is_relative(path)) {
    path = scope.getDirectory();
    sys::path::append(path, scope.getFilename());
  }
  sys::path::remove_dots(path);
  return std::string(path);
}

bool is_executor_data(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, [](const Value* object) {
    return belongs_to_executor(*object) || is_coverage_data(*object);
  });
}

abi::Scope scope_of(const Instruction& atomic) {
  SmallVector<StringRef> names;
  atomic.getContext().getSyncScopeNames(names);
  const StringRef name = names[*getAtomicSyncScopeID(&atomic)];
  if (starts_with(name, {"wavefront", "singlethread"})) return abi::Scope::kWave;
  return starts_with(name, {"workgroup"}) ? abi::Scope::kBlock : abi::Scope::kDevice;
}

bool is_call_to(const Value& value, StringRef name) {
  const auto* call = dyn_cast<CallBase>(&value);
  return call != nullptr && call->getCalledFunction() != nullptr &&
         call->getCalledFunction()->getName() == name;
}

std::optional<abi::Wait> wait_kind(const Instruction& instruction) {
  if (!is_call_to(instruction, kWaitMarker)) return std::nullopt;
  return static_cast<abi::Wait>(cast<ConstantInt>(instruction.getOperand(0))->getZExtValue());
}

CallInst* insert_wait(Instruction* before, abi::Wait wait, Value* operand) {
  IRBuilder<> builder(before);
  const FunctionCallee marker = before->getModule()->getOrInsertFunction(
      kWaitMarker, builder.getPtrTy(), builder.getInt32Ty(), builder.getInt64Ty());
  operand = operand != nullptr ? builder.CreateBitOrPointerCast(operand, builder.getInt64Ty())
                               : builder.getInt64(0);
  return builder.CreateCall(marker, {builder.getInt32(static_cast<uint32_t>(wait)), operand});
}

void make_pure(CallInst& call) {
  call.setDoesNotAccessMemory();
  call.setDoesNotThrow();
  call.addFnAttr(Attribute::WillReturn);
}

Value* call_marker(IRBuilderBase& builder, StringRef name) {
  Module& module = *builder.GetInsertBlock()->getModule();
  CallInst* call = builder.CreateCall(module.getOrInsertFunction(name, builder.getPtrTy()));
  make_pure(*call);
  return call;
}

GlobalVariable* host_variable(Module& module) {
  Type* type = ArrayType::get(Type::getInt8Ty(module.getContext()), sizeof(abi::Host));
  return cast<GlobalVariable>(module.getOrInsertGlobal(kHostVariable, type));
}

CallInst* call_host(IRBuilderBase& builder, size_t offset, Type* result,
                    ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  Value* host = host_variable(*builder.GetInsertBlock()->getModule());
  Value* function = builder.CreateLoad(builder.getPtrTy(), field_address(builder, host, offset));
  CallInst* call = builder.CreateCall(FunctionType::get(result, types, false), function, arguments);
  call->setDoesNotThrow();
  return call;
}

std::optional<size_t> host_service(const Value& value) {
  const auto* call = dyn_cast<CallBase>(&value);
  const auto* target = call != nullptr ? dyn_cast<LoadInst>(call->getCalledOperand()) : nullptr;
  if (target == nullptr) return std::nullopt;
  APInt offset(64, 0);
  const Value* table = target->getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(
      call->getModule()->getDataLayout(), offset);
  if (table->getName() != kHostVariable) return std::nullopt;
  return offset.getZExtValue();
}

Value* field_address(IRBuilderBase& builder, Value* base, size_t offset) {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
}

Constant* add_constant(Module& module, Constant* value) {
  return new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value);
}

Constant* add_string(Module& module, StringRef text) {
  Constant* characters = ConstantDataArray::getString(module.getContext(), text);
  auto* string = cast<GlobalVariable>(add_constant(module, characters));
  string->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return string;
}

std::string source_location(const Instruction& instruction) {
  const DILocation* location = location_in_program(instruction);
  return location != nullptr ? place_of(*location) : function_name(instruction);
}

std::string source_trace(const Instruction& instruction) {
  const DILocation* location = location_in_program(instruction);
  if (location == nullptr) return "\t" + function_name(instruction) + "\n";
  std::string trace;
  for (; location != nullptr; location = location->getInlinedAt()) {
    StringRef function = location->getScope()->getSubprogram()->getName();
    if (!starts_with(function, {"operator"})) function = function.split('<').first;
    trace += place_of(*location) + "\t" + function.str() + "\n";
  }
  return trace;
}

bool leaves_memory_unchanged(const Instruction& read) {
  const auto* update = dyn_cast<AtomicRMWInst>(&read);
  if (update == nullptr) return isa<LoadInst>(read);
  const auto* operand = dyn_cast<ConstantInt>(update->getValOperand());
  return operand != nullptr && operand->isZero() &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::Or}, update->getOperation());
}

bool is_repeatable(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    const Value* source = getUnderlyingObject(load->getPointerOperand());
    const auto* argument = dyn_cast<Argument>(source);
    return load->isSimple() &&
           (is_call_to(*source, kBlockMarker) || is_call_to(*source, kPlaceMarker) ||
            (argument != nullptr && argument->hasByRefAttr()));
  }
  return !instruction.mayReadOrWriteMemory() && !isa<AllocaInst>(instruction);
}

SmallVector<MemoryAccess, 2> memory_accesses(Instruction& instruction) {
  const auto access = [&](Value* address, Type* type, bool writes) -> MemoryAccess {
    const uint64_t size = instruction.getModule()->getDataLayout().getTypeStoreSize(type);
    return {address, ConstantInt::get(Type::getInt64Ty(type->getContext()), size), writes};
  };
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    return {access(load->getPointerOperand(), load->getType(), false)};
  }
  if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    return {access(store->getPointerOperand(), store->getValueOperand()->getType(), true)};
  }
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return {access(update->getPointerOperand(), update->getType(), true)};
  }
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    return {access(swap->getPointerOperand(), swap->getNewValOperand()->getType(), true)};
  }
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    return {{copy->getRawSource(), copy->getLength(), false},
            {copy->getRawDest(), copy->getLength(), true}};
  }
  if (auto* fill = dyn_cast<MemSetInst>(&instruction)) {
    return {{fill->getRawDest(), fill->getLength(), true}};
  }
  return {};
}

}  // namespace hit::compiler
