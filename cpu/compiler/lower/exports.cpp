// What a code object offers the host: its kernels and variables.
#include "check/names.h"
#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

constexpr unsigned kSharedAddressSpace = 3;

// It stays external until the Contents refer to it, so that no optimisation removes it.
void keep(GlobalObject& object) {
  object.setLinkage(GlobalValue::ExternalLinkage);
  object.setVisibility(GlobalValue::HiddenVisibility);
}

uint64_t launch_bound(const Function& kernel) {
  const StringRef range = kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
  uint64_t bound = abi::kMaxThreadsPerBlock;
  range.split(',').second.getAsInteger(10, bound);
  return std::min<uint64_t>(bound, abi::kMaxThreadsPerBlock);
}

bool has_no_effect(const Function& entry) {
  return entry.size() == 1 && isa<ReturnInst>(entry.front().getTerminator()) &&
         none_of(entry.front(), [](const Instruction& i) { return i.mayHaveSideEffects(); });
}

Constant* add_table(Module& module, ArrayRef<Constant*> records) {
  return add_constant(module, ConstantStruct::getAnon(module.getContext(), records));
}

}  // namespace

std::string describe(const Kernel& kernel) {
  std::string text = "kernel " + kernel.name + ":";
  if ((kernel.flags & abi::KernelRecord::kWaits) != 0) text += " waits";
  if ((kernel.flags & abi::KernelRecord::kTracksPlace) != 0) text += " tracks-place";
  if (kernel.checks != 0) text += " checks=" + check::list_of(kernel.checks);
  if (kernel.waits_in_calls) text += " waits-in-calls";
  if (kernel.is_coroutine) text += " coroutine";
  if (kernel.gang_size != 0) text += " gangs-of=" + std::to_string(kernel.gang_size);
  text += " max-threads=" + std::to_string(kernel.max_threads_per_block);
  text += " shared=" + std::to_string(kernel.static_shared_bytes);
  text += " dynamic-shared-at=" + std::to_string(kernel.dynamic_shared_offset);
  for (size_t i = 0; i < kernel.argument_layout.size(); i += 2) {
    text += " argument=" + std::to_string(kernel.argument_layout[i]) + "+" +
            std::to_string(kernel.argument_layout[i + 1]);
  }
  return text;
}

void tag_exports(Module& module) {
  for (const char* name : {"llvm.used", "llvm.compiler.used"}) {
    if (GlobalVariable* list = module.getNamedGlobal(name)) list->eraseFromParent();
  }
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(kProgramTag);
    if (function.getCallingConv() == CallingConv::AMDGPU_KERNEL) {
      function.addFnAttr(kExportTag, function.getName());
      keep(function);
    } else {
      function.setLinkage(GlobalValue::InternalLinkage);
    }
  }
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == kSharedAddressSpace) variable.addAttribute(kSharedTag);
    if (variable.isDeclaration() || variable.hasAppendingLinkage()) continue;
    const bool is_visible = variable.isExternallyInitialized() || variable.hasProtectedVisibility();
    if (is_coverage_data(variable)) {
      keep(variable);
    } else if (is_visible && !variable.hasAttribute(kSharedTag)) {
      variable.addAttribute(kExportTag, variable.getName());
      if (variable.isExternallyInitialized()) variable.setConstant(false);
      keep(variable);
    } else {
      variable.setLinkage(GlobalValue::InternalLinkage);
    }
  }
  for (GlobalAlias& alias : module.aliases()) alias.setLinkage(GlobalValue::InternalLinkage);

  for (GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    // The program's own `memset` or `floor` must not capture the calls that code generation adds.
    if (!object.isDeclaration() && !object.hasAppendingLinkage() &&
        !starts_with(object.getName(), {"_Z"})) {
      object.setName("device." + object.getName());
    }
  }
}

std::vector<Kernel> find_kernels(Module& module, const HostTarget& host) {
  const uint64_t flags =
      host.vectors() == Vectors::kAvx512 ? abi::KernelRecord::kUsesAvx512 : uint64_t{0};
  std::vector<Kernel> kernels;
  for (Function& function : module) {
    if (!is_kernel(function)) continue;
    const StringRef name = function.getFnAttribute(kExportTag).getValueAsString();
    kernels.push_back({&function, name.str(), launch_bound(function), flags});
  }
  return kernels;
}

void add_contents(Module& module, const std::vector<Kernel>& kernels, const Gpu& gpu) {
  LLVMContext& context = module.getContext();
  const auto number = [&](uint64_t value) -> Constant* {
    return ConstantInt::get(Type::getInt64Ty(context), value);
  };

  std::vector<Constant*> kernel_records;
  StringMap<Constant*> by_whole_waves;
  const auto record_of = [&](const Kernel& kernel) {
    const uint64_t empty =
        has_no_effect(*kernel.function) ? abi::KernelRecord::kEmpty : uint64_t{0};
    Constant* const none = ConstantPointerNull::get(PointerType::get(context, 0));
    Constant* const other_form = by_whole_waves.lookup(kernel.name);
    return ConstantStruct::getAnon(
        {add_string(module, kernel.name), kernel.takes_turns() ? none : kernel.function,
         kernel.takes_turns() ? kernel.function : none,
         kernel.resume != nullptr ? kernel.resume : none, number(kernel.flags | empty),
         number(kernel.checks), number(kernel.static_shared_bytes),
         number(kernel.dynamic_shared_offset), number(kernel.max_threads_per_block),
         number(kernel.gang_size), number(kernel.frame_bytes),
         number(kernel.argument_layout.size() / 2),
         add_constant(module, ConstantDataArray::get(context, kernel.argument_layout)),
         other_form != nullptr ? other_form : none});
  };
  for (const Kernel& kernel : kernels) {
    if (!kernel.runs_whole_waves()) continue;
    Constant* const record = add_constant(module, record_of(kernel));
    by_whole_waves[kernel.name] = record;
  }
  for (const Kernel& kernel : kernels) {
    if (!kernel.runs_whole_waves()) kernel_records.push_back(record_of(kernel));
  }

  std::vector<Constant*> global_records;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.hasAttribute(kExportTag)) continue;
    global_records.push_back(ConstantStruct::getAnon(
        {add_string(module, variable.getAttribute(kExportTag).getValueAsString()), &variable,
         number(module.getDataLayout().getTypeAllocSize(variable.getValueType()))}));
  }

  GlobalVariable* host = host_variable(module);
  host->setInitializer(Constant::getNullValue(host->getValueType()));
  host->setAlignment(Align(alignof(abi::Host)));
  keep(*host);

  Constant* contents =
      ConstantStruct::getAnon({number(abi::kVersion), host, number(kernel_records.size()),
                               add_table(module, kernel_records), number(global_records.size()),
                               add_table(module, global_records)});
  auto* symbol = cast<GlobalVariable>(add_constant(module, contents));
  symbol->setName(abi::kContentsSymbol);
  symbol->setLinkage(GlobalValue::ExternalLinkage);
  add_string(module, std::string(abi::kBuiltForPrefix) + gpu.name);
}

}  // namespace hit::compiler
