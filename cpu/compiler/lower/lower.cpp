#include "compiler/lower/lower.h"

#include <llvm-c/Core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/error.h"
#include "compiler/lower/host_target.h"
#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"
#include "files.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// Waits are numbered by the shape of the source, so these passes mustn't change that much.
constexpr char kInlining[] =
    "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg,instsimplify,adce)),"
    "globaldce";

// One module on its way from the GPU to this machine.
class Lowering {
 public:
  Lowering(const std::vector<std::string>& modules, const LoweringOptions& options)
      : options_(options), target_(options.optimize, options.vectors) {
    // LLVM's own handler would exit without cleaning up.
    LLVMContextSetDiagnosticHandler(wrap(&context_), collect_error, &errors_);
    for (const std::string& ir : modules) add_module(ir);
    device_layout_ = module_->getDataLayoutStr();
    gpu_ = &built_for(*module_, *options.gpu);
  }

  // Calls `step` with the name and the work of each step, in order.
  void for_each_step(function_ref<void(const std::string&, function_ref<void()>)> step) {
    Module& module = *module_;
    const bool optimize = options_.optimize;
    const auto run_passes = [&](const char* pipeline) { target_.run_passes(module, pipeline); };
    step("tag-exports", [&] { tag_exports(module); });
    step("drop-unused", [&] { run_passes("globaldce"); });
    step("link-library", [&] { link_device_library(module, options_.device_library, *gpu_); });
    step("prepare-inlining", [&] { prepare_inlining(module); });
    step("retarget", [&] { retarget(module, target_); });
    step("prepare-checks", [&] { prepare_checks(module, options_.checks); });
    step("unfold-recursion", [&] { unfold_recursion(module); });
    step("inline", [&] { run_passes(kInlining); });
    step("translate-assembly", [&] { translate_assembly(module); });
    step("refuse-unsupported", [&] { refuse_unsupported(module); });
    step("find-kernels", [&] { kernels_ = find_kernels(module, target_); });
    step("place-waits", [&] { place_waits(module); });
    step("instrument", [&] { instrument(module, kernels_, options_.checks); });
    step("allocate-shared", [&] { allocate_shared_memory(module, kernels_); });
    step("make-gangs", [&] {
      if (optimize) make_gangs(module, kernels_, *gpu_, target_);
    });
    step("order-waits", [&] { order_waits(module, kernels_); });
    step("rotate-loops", [&] {
      // With its test at the end, a strided loop doesn't take a last, empty trip over each row.
      if (optimize) run_passes("function(loop(loop-rotate))");
    });
    step("make-entries", [&] { make_entries(module, kernels_, DataLayout(device_layout_)); });
    step("unlock-shared-atomics", [&] { unlock_shared_atomics(module); });
    step("suspend-gangs", [&] { suspend_gangs(kernels_, target_); });
    step("make-coroutines", [&] {
      // On a fiber, a thread's variables are where a debugger expects them.
      if (optimize) make_coroutines(module, kernels_);
    });
    step("optimize", [&] {
      verify();
      run_passes(optimize ? "default<O3>" : "function(sroa,simplifycfg)");
    });
    step("loop-over-lanes", [&] {
      loop_over_lanes(module, kernels_);
      run_passes("function(sroa)");
    });
    step("describe-coordinates", [&] { describe_coordinates(module); });
    step("add-contents", [&] { add_contents(module, kernels_, *gpu_); });
  }

  void verify() const {
    std::string problems;
    raw_string_ostream stream(problems);
    if (verifyModule(*module_, &stream)) {
      throw Error("internal error in lowering device code: " + problems);
    }
  }

  // The module, after a comment on what is known of each kernel so far.
  std::string text() const {
    std::string text;
    raw_string_ostream stream(text);
    for (const Kernel& kernel : kernels_) stream << "; " << describe(kernel) << "\n";
    stream << *module_;
    return text;
  }

  std::string emit_object() {
    verify();  // The code generator would turn a fault of the optimiser's into a wrong answer.
    std::string object = target_.emit_object(*module_);
    if (!errors_.empty()) throw Error(errors_);
    return object;
  }

 private:
  static void collect_error(LLVMDiagnosticInfoRef diagnostic, void* errors) {
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError) return;
    char* description = LLVMGetDiagInfoDescription(diagnostic);
    *static_cast<std::string*>(errors) += description;
    LLVMDisposeMessage(description);
  }

  void add_module(const std::string& ir) {
    SMDiagnostic problem;
    std::unique_ptr<Module> part = parseIR(MemoryBufferRef(ir, "device code"), problem, context_);
    if (!part) {
      const int line = problem.getLineNo();
      throw Error("can't read device code: " + problem.getMessage().str() +
                  (line > 0 ? ", at line " + std::to_string(line) : ""));
    }
    make_counters(*part, target_);
    if (!module_) {
      module_ = std::move(part);
    } else if (Linker::linkModules(*module_, std::move(part))) {
      throw Error("can't link device code: " + errors_);
    }
  }

  const LoweringOptions& options_;
  const HostTarget target_;
  std::string errors_;
  LLVMContext context_;
  std::unique_ptr<Module> module_;
  std::string device_layout_;
  const Gpu* gpu_;
  std::vector<Kernel> kernels_;
};

}  // namespace

std::string lower(const std::vector<std::string>& bitcode, const LoweringOptions& options) {
  Lowering lowering(bitcode, options);
  int dumps = 0;
  const auto dump = [&](const std::string& name) {
    if (options.dump_prefix.empty()) return;
    const std::string number = (dumps < 10 ? "0" : "") + std::to_string(dumps);
    write_file(options.dump_prefix + "." + number + "-" + name + ".ll", lowering.text());
    ++dumps;
  };
  dump("input");
  lowering.for_each_step([&](const std::string& name, function_ref<void()> work) {
    work();
    dump(name);
  });
  return lowering.emit_object();
}

std::string run_steps(const std::string& ir, const std::vector<std::string>& names,
                      const LoweringOptions& options) {
  Lowering lowering({ir}, options);
  Strings known;
  lowering.for_each_step([&](const std::string& name, auto /*work*/) { known.push_back(name); });
  for (const std::string& name : names) {
    if (!is_contained(known, name)) {
      throw Error("there is no step '" + name + "'; the steps are " + join(known, ", "));
    }
  }
  lowering.verify();
  lowering.for_each_step([&](const std::string& name, function_ref<void()> work) {
    if (is_contained(names, name)) work();
  });
  lowering.verify();
  return lowering.text();
}

}  // namespace hit::compiler
