// LLVM's C interface stays the same from one release to the next, and its headers compile in a
// fraction of the time that PassBuilder.h does.
#include "compiler/lower/host_target.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Support/MemoryBuffer.h>

#include "compiler/error.h"

namespace hit::compiler {

using namespace llvm;

namespace {

Vectors widest_vectors() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Vectors::kSse2;
  const bool has_avx512 = __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512cd") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return has_avx512 ? Vectors::kAvx512 : Vectors::kAvx2;
#else
  return Vectors::kSse2;
#endif
}

const char* target_processor([[maybe_unused]] Vectors vectors) {
#ifdef __x86_64__
  if (vectors == Vectors::kAvx512) return "x86-64-v4";
  return vectors == Vectors::kAvx2 ? "x86-64-v3" : "x86-64";
#else
  return "generic";
#endif
}

// LLVM would otherwise use only half of each of AVX-512's registers.
const char* target_features(Vectors vectors) {
  return vectors == Vectors::kAvx512 ? "-prefer-256-bit" : "";
}

std::string take_message(char* message) {
  std::string text = message;
  LLVMDisposeMessage(message);
  return text;
}

LLVMTargetMachineRef handle_of(TargetMachine& machine) {
  return reinterpret_cast<LLVMTargetMachineRef>(&machine);
}

// Returns what is wrong with the pipeline, if anything.
std::string try_passes(Module& module, const std::string& pipeline, TargetMachine& machine) {
  const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)>
      options(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  LLVMPassBuilderOptionsSetLoopVectorization(options.get(), true);
  LLVMErrorRef error =
      LLVMRunPasses(wrap(&module), pipeline.c_str(), handle_of(machine), options.get());
  return error != nullptr ? toString(unwrap(error)) : "";
}

}  // namespace

Vectors parse_vectors(const std::string& name) {
  if (name == "sse2") return Vectors::kSse2;
  if (name == "avx2") return Vectors::kAvx2;
  if (name == "avx512") return Vectors::kAvx512;
  throw Error("--hit-vectors takes sse2, avx2 or avx512, not '" + name + "'");
}

HostTarget::HostTarget(bool optimize, std::optional<Vectors> vectors)
    : vectors_(vectors.value_or(widest_vectors())) {
  // Unoptimised code gains nothing from AVX-512, and without it runs under Valgrind.
  if (!optimize) vectors_ = std::min(vectors_, Vectors::kAvx2);
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser();
  LLVMTargetRef target = nullptr;
  if (char* problem = nullptr; LLVMGetTargetFromTriple(LLVM_HOST_TRIPLE, &target, &problem) != 0) {
    throw Error(take_message(problem));
  }
  machine_.reset(reinterpret_cast<TargetMachine*>(LLVMCreateTargetMachine(
      target, LLVM_HOST_TRIPLE, target_processor(vectors_), target_features(vectors_),
      optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone, LLVMRelocPIC,
      LLVMCodeModelDefault)));
  machine_->Options.TrapUnreachable = true;
  machine_->Options.UseInitArray = true;
}

void HostTarget::claim(Module& module) const {
  LLVMSetTarget(wrap(&module), LLVM_HOST_TRIPLE);
  module.setDataLayout(machine_->createDataLayout());
}

void HostTarget::run_passes(Module& module, const std::string& pipeline) const {
  const std::string problem = try_passes(module, pipeline, *machine_);
  if (!problem.empty()) throw Error(problem);
}

bool HostTarget::knows_pass(const std::string& name) const {
  LLVMContext context;
  Module empty("", context);
  return try_passes(empty, name, *machine_).empty();
}

std::string HostTarget::emit_object(Module& module) const {
  LLVMMemoryBufferRef object = nullptr;
  if (char* problem = nullptr;
      LLVMTargetMachineEmitToMemoryBuffer(handle_of(*machine_), wrap(&module), LLVMObjectFile,
                                          &problem, &object) != 0) {
    throw Error(take_message(problem));
  }
  return std::unique_ptr<MemoryBuffer>(unwrap(object))->getBuffer().str();
}

}  // namespace hit::compiler
