#include "compiler/lower/lower.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include "compiler/error.h"
#include "compiler/llvm_version.h"
#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// Waits are numbered by the shape of the source, so these passes mustn't change that much.
constexpr char kInlining[] =
    "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg,instsimplify,adce)),"
    "globaldce";

// A level rather than this very processor, so that a program runs on a cluster's other nodes too.
const char* target_processor() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? "x86-64-v3" : "x86-64";
#else
  return "generic";
#endif
}

std::unique_ptr<TargetMachine> make_target(bool optimize) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  const std::string triple = sys::getProcessTriple();
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) throw Error(problem);
  TargetOptions options;
  options.TrapUnreachable = true;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, target_processor(), "", options, Reloc::PIC_, {},
                                  optimize ? CodeGenOpt::Default : CodeGenOpt::None));
}

// LLVM's own handler would exit without cleaning up.
void collect_error(const DiagnosticInfo& diagnostic, void* errors) {
  if (diagnostic.getSeverity() != DS_Error) return;
  raw_string_ostream stream(*static_cast<std::string*>(errors));
  DiagnosticPrinterRawOStream printer(stream);
  diagnostic.print(printer);
}

std::unique_ptr<Module> read_and_link(const std::vector<std::string>& bitcode, LLVMContext& context,
                                      const std::string& errors) {
  std::unique_ptr<Module> whole;
  for (const std::string& bytes : bitcode) {
    Expected<std::unique_ptr<Module>> part =
        parseBitcodeFile(MemoryBufferRef(bytes, "device code"), context);
    if (!part) throw Error("can't read device code: " + toString(part.takeError()));
    if (!whole) {
      whole = std::move(*part);
    } else if (Linker::linkModules(*whole, std::move(*part))) {
      throw Error("can't link device code: " + errors);
    }
  }
  return whole;
}

// The C interface compiles in a fraction of the time that PassBuilder.h does.
void run_passes(Module& module, TargetMachine& target, const char* pipeline) {
  const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)>
      options(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  LLVMPassBuilderOptionsSetLoopVectorization(options.get(), true);
  if (LLVMErrorRef error =
          LLVMRunPasses(wrap(&module), pipeline, reinterpret_cast<LLVMTargetMachineRef>(&target),
                        options.get())) {
    throw Error(toString(unwrap(error)));
  }
}

void verify(const Module& module) {
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(module, &stream))
    throw Error("internal error in lowering device code: " + problems);
}

std::string emit_object(Module& module, TargetMachine& target) {
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  target.addPassesToEmitFile(passes, stream, nullptr, CGFT_ObjectFile);
  passes.run(module);
  return std::string(object);
}

}  // namespace

std::string lower(const std::vector<std::string>& bitcode, const LoweringOptions& options) {
  std::string errors;
  LLVMContext context;
  context.setDiagnosticHandlerCallBack(collect_error, &errors);
  const std::unique_ptr<TargetMachine> target = make_target(options.optimize);
  const std::unique_ptr<Module> owner = read_and_link(bitcode, context, errors);
  Module& module = *owner;
  const DataLayout device_layout = module.getDataLayout();

  tag_exports(module);
  run_passes(module, *target, "globaldce");
  link_device_library(module, options.device_library);
  prepare_inlining(module);
  retarget(module, *target);
  run_passes(module, *target, kInlining);
  refuse_unsupported(module);

  std::vector<Kernel> kernels = find_kernels(module);
  for (Function& function : module) {
    if (!function.isDeclaration()) place_waits(function);
  }
  order_waits(module, kernels);
  // With its test at the end, a strided loop doesn't take a last, empty trip over each row.
  if (options.optimize) run_passes(module, *target, "function(loop(loop-rotate))");
  instrument(module, options.sanitizer);
  if (options.sanitizer == Sanitizer::kRace) {
    for (Kernel& kernel : kernels) kernel.flags |= abi::KernelRecord::kChecksRaces;
  }
  allocate_shared_memory(module, kernels);
  make_entries(module, kernels, device_layout);
  // On a fiber, a thread's variables are where a debugger and the sanitizers expect them.
  if (options.optimize && options.sanitizer == Sanitizer::kNone) make_coroutines(module, kernels);
  verify(module);

  run_passes(module, *target, options.optimize ? "default<O3>" : "function(sroa,simplifycfg)");
  loop_over_lanes(module, kernels);
  run_passes(module, *target, "function(sroa)");
  add_contents(module, kernels);
  std::string object = emit_object(module, *target);
  if (!errors.empty()) throw Error(errors);
  return object;
}

}  // namespace hit::compiler
