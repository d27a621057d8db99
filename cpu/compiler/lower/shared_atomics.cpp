// A block never leaves its core, and its threads give way only at waits. So an atomic on shared
// memory needs no lock, which on x86 costs many times what the update does.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/lower/ir.h"
#include "compiler/lower/steps.h"

namespace hit::compiler {

using namespace llvm;

void unlock_shared_atomics(Module& module) {
  const unsigned tag = module.getContext().getMDKindID(kWithinBlockTag);
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!instruction.hasMetadata(tag)) continue;
      if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
        lowerAtomicRMWInst(update);
      } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
        lowerAtomicCmpXchgInst(swap);
      }
    }
  }
}

}  // namespace hit::compiler
