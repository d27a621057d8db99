// The device side of --hit-coverage. Clang has marked the regions, and LLVM's own pass makes their
// counters. It runs on each file by itself, before any function or its name can be dropped.
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>

#include <mutex>

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// Clang 15 casts a function's name to a flat pointer through an integer, and the pass can't see it.
void expose_names(Module& module) {
  for (GlobalVariable& name : module.globals()) {
    if (!starts_with(name.getName(), {"__profn_"})) continue;
    for (User* user : SmallVector<User*>(name.users())) {
      const auto* integer = dyn_cast<ConstantExpr>(user);
      if (integer == nullptr || integer->getOpcode() != Instruction::PtrToInt) continue;
      for (User* pointer : SmallVector<User*>(user->users())) {
        pointer->replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(&name, pointer->getType()));
      }
    }
    name.removeDeadConstantUsers();
  }
}

}  // namespace

void make_counters(Module& module, const HostTarget& target) {
  if (module.getNamedGlobal("__llvm_coverage_mapping") == nullptr) return;
  // Blocks run at once. LLVM derives one count from others, so a lost one could show as a line run.
  static const char* const kOptions[] = {"hipcc", "-instrprof-atomic-counter-update-all"};
  static std::once_flag parsed;
  std::call_once(parsed, LLVMParseCommandLineOptions, std::size(kOptions), kOptions, "");

  expose_names(module);
  const std::string device_triple = LLVMGetTarget(wrap(&module));
  LLVMSetTarget(wrap(&module), LLVM_HOST_TRIPLE);
  target.run_passes(module, "instrprof");
  LLVMSetTarget(wrap(&module), device_triple.c_str());

  // Under -fgpu-rdc, several files may have counters for one inline function. They add up.
  for (GlobalVariable& variable : module.globals()) {
    if (!starts_with(variable.getSection(), {"__llvm_prf_"})) continue;
    variable.setLinkage(GlobalValue::InternalLinkage);
    variable.setComdat(nullptr);
  }
}

}  // namespace hit::compiler
