// LLVM's optimiser and code generator for this machine.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <optional>
#include <string>

#include "compiler/lower/vectors.h"

namespace hit::compiler {

// All of its functions throw Error.
class HostTarget {
 public:
  explicit HostTarget(bool optimize, std::optional<Vectors> vectors = {});

  Vectors vectors() const { return vectors_; }

  // Gives the module this machine's triple and data layout.
  void claim(llvm::Module& module) const;
  // `pipeline` is written as for opt's -passes.
  void run_passes(llvm::Module& module, const std::string& pipeline) const;
  bool knows_pass(const std::string& name) const;
  std::string emit_object(llvm::Module& module) const;

 private:
  Vectors vectors_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace hit::compiler
