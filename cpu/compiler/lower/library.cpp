// Links the device library into a module.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/error.h"
#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

std::unique_ptr<Module> open_library(const std::string& path, LLVMContext& context) {
  SMDiagnostic problem;
  std::unique_ptr<Module> library = getLazyIRFileModule(path, problem, context);
  if (!library) throw Error("can't read " + path + ": " + problem.getMessage().str());
  return library;
}

void link_needed(Module& module, std::unique_ptr<Module> library) {
  const auto internalize = [](Module& linked, const StringSet<>& names) {
    for (const auto& name : names) {
      auto* object = dyn_cast_or_null<GlobalObject>(linked.getNamedValue(name.first()));
      if (object == nullptr || object->isDeclaration() || object->hasAppendingLinkage()) continue;
      object->setLinkage(GlobalValue::InternalLinkage);
      object->setComdat(nullptr);
    }
  };
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded, internalize)) {
    throw Error("can't link the device library");
  }
}

// llvm.amdgcn.atomic.inc.i32.p0 becomes __hit_amdgcn_atomic_inc_i32.
std::string replacement_name(const CallInst& call) {
  if (call.getIntrinsicID() == Intrinsic::read_register) {
    const auto* node = cast<MDNode>(cast<MetadataAsValue>(call.getArgOperand(0))->getMetadata());
    return "__hit_read_register_" + cast<MDString>(node->getOperand(0))->getString().str();
  }
  SmallVector<StringRef> parts;
  call.getCalledFunction()->getName().split(parts, '.');
  std::string name = "__hit";
  for (const StringRef part : drop_begin(parts)) {
    const bool is_pointer_type = part.size() >= 2 && part[0] == 'p' && isDigit(part[1]);
    if (!is_pointer_type) name += "_" + part.str();
  }
  return name;
}

void replace_if_supplied(CallInst& call, const Module& library) {
  const Function* supplied = library.getFunction(replacement_name(call));
  if (supplied == nullptr) return;
  IRBuilder<> builder(&call);
  SmallVector<Value*> arguments;
  for (const Argument& parameter : supplied->args()) {
    Value* argument = call.getArgOperand(parameter.getArgNo());
    if (argument->getType()->isPointerTy()) {
      argument = builder.CreateAddrSpaceCast(argument, parameter.getType());
    } else if (!isGuaranteedNotToBeUndefOrPoison(argument)) {
      // An intrinsic may take an unset value, as mov_dpp does for the lanes that have no source.
      // If a function returned one, the optimiser would conclude that there are no such lanes.
      argument = builder.CreateFreeze(argument);
    }
    arguments.push_back(argument);
  }
  CallInst* replacement = builder.CreateCall(
      call.getModule()->getOrInsertFunction(supplied->getName(), supplied->getFunctionType()),
      arguments);
  call.replaceAllUsesWith(replacement);
  call.eraseFromParent();
}

// HIP declares some functions with other types than the library's, such as an i16 for a half. A GPU
// passes both in the same register, and a CPU doesn't.
void match_signature(CallInst& call) {
  auto* callee = dyn_cast<Function>(call.getCalledOperand());
  if (callee == nullptr || callee->getFunctionType() == call.getFunctionType()) return;
  const auto has_same_bits = [](const Use& argument, const Argument& parameter) {
    return CastInst::isBitCastable(argument->getType(), parameter.getType());
  };
  if (!std::equal(call.arg_begin(), call.arg_end(), callee->arg_begin(), callee->arg_end(),
                  has_same_bits) ||
      !CastInst::isBitCastable(callee->getReturnType(), call.getType())) {
    return;
  }
  IRBuilder<> builder(&call);
  SmallVector<Value*> arguments;
  for (const Argument& parameter : callee->args()) {
    arguments.push_back(
        builder.CreateBitCast(call.getArgOperand(parameter.getArgNo()), parameter.getType()));
  }
  call.replaceAllUsesWith(
      builder.CreateBitCast(builder.CreateCall(callee, arguments), call.getType()));
  call.eraseFromParent();
}

// HIP 5.7's cooperative groups abort with asm("trap;").
void replace_trap_assembly(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const auto* assembly =
        call != nullptr ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
    if (assembly == nullptr || assembly->getAsmString() != "trap;" || !call->use_empty()) continue;
    IRBuilder<>(&instruction).CreateIntrinsic(Intrinsic::trap, ArrayRef<Type*>(), {});
    instruction.eraseFromParent();
  }
}

// One library serves every GPU, and learns which it is from constants: see devicelib/context.h.
void fill_in_gpu(Module& module, const Gpu& gpu) {
  const std::pair<const char*, uint64_t> facts[] = {
      {"__hit_wave_size", gpu.wave_size},
      {"__hit_isa_version", gpu.isa_version()},
      {"__oclc_wavefrontsize64", gpu.wave_size == 64},
      {"__oclc_wavefrontsize_log2", Log2_32(gpu.wave_size)},
      {"__oclc_ISA_version", gpu.isa_version()}};
  for (const auto& [name, value] : facts) {
    GlobalVariable* variable = module.getNamedGlobal(name);
    if (variable == nullptr) continue;
    variable->setInitializer(ConstantInt::get(variable->getValueType(), value));
    variable->setConstant(true);
    variable->setExternallyInitialized(false);
    variable->setLinkage(GlobalValue::InternalLinkage);
  }
}

// These promises were made of code that a GPU runs for one thread only: an id never changed, and
// nothing else ran at a barrier.
template <typename FunctionOrCall>
void withdraw_promises(FunctionOrCall& code, unsigned parameters) {
  static const auto memory_limits = memory_attributes();
  for (const Attribute::AttrKind kind : memory_limits) code.removeFnAttr(kind);
  for (const Attribute::AttrKind kind :
       {Attribute::Speculatable, Attribute::NoSync, Attribute::NoRecurse, Attribute::WillReturn}) {
    code.removeFnAttr(kind);
  }
  for (unsigned i = 0; i < parameters; ++i) code.removeParamAttr(i, Attribute::NoAlias);
}

}  // namespace

void link_device_library(Module& module, const std::string& path, const Gpu& gpu) {
  // HIP's header takes shared memory to start at address 0.
  if (Function* replaced = module.getFunction("_Z25__get_dynamicgroupbaseptrv")) {
    replaced->deleteBody();
    replaced->removeFnAttr(kProgramTag);
  }
  for (Function& function : module) replace_trap_assembly(function);
  link_needed(module, open_library(path, module.getContext()));

  std::unique_ptr<Module> library = open_library(path, module.getContext());
  for (Function& function : module) {
    if (!function.isIntrinsic()) continue;
    for (User* call : make_early_inc_range(function.users())) {
      replace_if_supplied(*cast<CallInst>(call), *library);
    }
  }
  link_needed(module, std::move(library));
  fill_in_gpu(module, gpu);

  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (auto* call = dyn_cast<CallInst>(&instruction)) match_signature(*call);
    }
  }
}

void prepare_inlining(Module& module) {
  for (Function& function : module) {
    if (function.isIntrinsic() || starts_with(function.getName(), {"__ocml"})) continue;
    if (function.getName() == kBlockMarker || function.getName() == kPlaceMarker) {
      function.setDoesNotAccessMemory();
      function.setWillReturn();
      continue;
    }
    withdraw_promises(function, function.arg_size());
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr || isa<IntrinsicInst>(call)) continue;
      withdraw_promises(*call, call->arg_size());
      call->removeFnAttr(Attribute::NoInline);
    }

    // ocml's helpers have no names, and our library marks what is too big to repeat.
    const bool stays_apart =
        function.hasFnAttribute(kProgramTag)
            ? function.getName() == kFailedAssertion
            : !function.hasName() || function.hasFnAttribute(Attribute::NoInline);
    if (function.isDeclaration() || stays_apart) continue;
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
    if (!is_kernel(function)) function.addFnAttr(Attribute::AlwaysInline);
  }
}

}  // namespace hit::compiler
