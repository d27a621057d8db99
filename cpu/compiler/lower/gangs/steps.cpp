// The two steps of the lowering that make gangs. gang.h tells how the work is divided.
#include "compiler/lower/steps.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lower/gangs/gang.h"
#include "compiler/lower/ir.h"
#include "compiler/lower/turns.h"

namespace hit::compiler {

using namespace llvm;

namespace {

// A second form, of up to four vectors for each value, would make a larger kernel slow to compile.
constexpr size_t kMaxInstructionsForWholeWaves = 1000;

// From LLVM 18 on, the pass by its plain name aborts if a second run would find more to do.
std::string combine(const HostTarget& host) {
  const std::string lenient = "instcombine<no-verify-fixpoint>";
  static const bool is_known = host.knows_pass(lenient);
  return is_known ? lenient : "instcombine";
}

// None of these passes gives the lanes of a wave more ways through a kernel than the source has.
std::string before_vectors(const HostTarget& host) {
  return "function(sroa,early-cse," + combine(host) +
         ",simplifycfg,loop-mssa(licm,loop-rotate,licm),loop(loop-unroll-full),sroa,"
         "early-cse<memssa>," +
         combine(host) + ",simplifycfg,adce,loop-simplify,lcssa)";
}

std::string after_vectors(const HostTarget& host) {
  return "function(mem2reg,early-cse," + combine(host) + ",simplifycfg,adce)";
}

// LLVM's passes leave a function alone that has these attributes.
void set_aside(Function& function, bool is_aside) {
  for (const Attribute::AttrKind kind : {Attribute::OptimizeNone, Attribute::NoInline}) {
    is_aside ? function.addFnAttr(kind) : function.removeFnAttr(kind);
  }
  // The verifier allows none of these beside them.
  for (const char* name : {"alwaysinline", "minsize", "optdebug", "optsize"}) {
    const Attribute::AttrKind kind = Attribute::getAttrKindFromName(name);
    if (kind != Attribute::None) function.removeFnAttr(kind);
  }
}

void run_passes_on(ArrayRef<Function*> functions, std::string (*pipeline)(const HostTarget&),
                   const HostTarget& host) {
  if (functions.empty()) return;
  Module& module = *functions.front()->getParent();
  std::vector<std::pair<Function*, AttributeList>> originals;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    originals.emplace_back(&function, function.getAttributes());
    set_aside(function, true);
  }
  for (Function* function : functions) set_aside(*function, false);
  host.run_passes(module, pipeline(host));
  for (const auto& [function, attributes] : originals) function->setAttributes(attributes);
}

// A kernel's function for gangs of one size.
struct GangForm {
  Kernel* kernel;
  Function* function;
  uint64_t frame_bytes;
  size_t thread_instructions;
};

// The work is on copies, since any kernel may yet turn out to need another form.
std::vector<GangForm> make_forms(ArrayRef<Kernel*> kernels, const GangTarget& target,
                                 const HostTarget& host) {
  std::vector<Kernel*> chosen;
  std::vector<Function*> copies;
  for (Kernel* kernel : kernels) {
    ValueToValueMapTy unused;
    Function* copy = CloneFunction(kernel->function, unused);
    if (prepare_for_optimiser(*copy, target)) {
      chosen.push_back(kernel);
      copies.push_back(copy);
    } else {
      copy->eraseFromParent();
    }
  }
  run_passes_on(copies, before_vectors, host);
  std::vector<GangForm> forms;
  for (const auto [kernel, copy] : zip(chosen, copies)) {
    uint64_t frame_bytes = offsetof(abi::Gang, scattered) + target.size * sizeof(uint64_t);
    if (move_variables_to_frame(*copy, target, frame_bytes)) {
      prepare_for_vectors(*copy, target);
      if (Function* gang = make_gang_function(*copy, target)) {
        set_aside(*gang, true);
        forms.push_back({kernel, gang, frame_bytes, copy->getInstructionCount()});
      }
    }
    copy->eraseFromParent();
  }
  return forms;
}

Kernel in_form(const GangForm& form, const GangTarget& target) {
  Kernel kernel = *form.kernel;
  kernel.function = form.function;
  kernel.gang_size = target.size;
  kernel.frame_bytes = form.frame_bytes;
  return kernel;
}

std::vector<Kernel> by_whole_waves(ArrayRef<GangForm> forms, const Gpu& gpu,
                                   const HostTarget& host) {
  std::vector<Kernel*> suited;
  for (const GangForm& form : forms) {
    if (form.thread_instructions <= kMaxInstructionsForWholeWaves &&
        waits_within_wave(*form.kernel->function)) {
      suited.push_back(form.kernel);
    }
  }
  const GangTarget target{gpu.wave_size, /*has_avx512=*/true};
  std::vector<Kernel> kernels;
  for (const GangForm& form : make_forms(suited, target, host)) {
    form.function->setName(form.kernel->function->getName() + ".waves");
    kernels.push_back(in_form(form, target));
  }
  return kernels;
}

}  // namespace

void make_gangs(Module& module, std::vector<Kernel>& kernels, const Gpu& gpu,
                const HostTarget& host) {
  if (host.vectors() == Vectors::kSse2 || any_of(module.globals(), is_coverage_data)) return;
  const bool has_avx512 = host.vectors() == Vectors::kAvx512;
  const GangTarget target{has_avx512 ? abi::kMaxVectorLanes : abi::kMaxVectorLanes / 2, has_avx512};
  std::vector<Kernel*> suited;
  for (Kernel& kernel : kernels) {
    if (kernel.checks == 0 && suits_gangs(*kernel.function)) suited.push_back(&kernel);
  }
  const std::vector<GangForm> forms = make_forms(suited, target, host);
  // Without AVX-512's masks and permutations, a whole wave would be no quicker.
  const std::vector<Kernel> second_forms =
      has_avx512 ? by_whole_waves(forms, gpu, host) : std::vector<Kernel>();
  for (const GangForm& form : forms) {
    Function* original = form.kernel->function;
    form.function->takeName(original);
    original->replaceAllUsesWith(form.function);
    original->eraseFromParent();
    *form.kernel = in_form(form, target);
  }
  append_range(kernels, second_forms);
}

void suspend_gangs(std::vector<Kernel>& kernels, const HostTarget& host) {
  std::vector<Function*> entries;
  for (const Kernel& kernel : kernels) {
    if (kernel.gang_size == 0) continue;
    entries.push_back(kernel.function);
    // Each must keep its one site.
    for (CallInst* suspension : suspensions_of(*kernel.function)) {
      suspension->setCannotDuplicate();
      suspension->addFnAttr(Attribute::NoMerge);
    }
  }
  run_passes_on(entries, after_vectors, host);
  for (Kernel& kernel : kernels) {
    if (kernel.gang_size != 0) make_resumable(*kernel.function, kernel.frame_bytes);
  }
}

}  // namespace hit::compiler
