// Turns the bitcode that clang makes for an AMD GPU into an object file for this machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/abi.h"
#include "compiler/lower/vectors.h"
#include "exec/gpus.h"

namespace hit::compiler {

struct LoweringOptions {
  std::string device_library;     // the path of device.bc
  const Gpu* gpu = &kDefaultGpu;  // unless the bitcode names one
  bool optimize = true;
  abi::Checks checks = 0;
  std::optional<Vectors> vectors{};  // this machine's widest, if none are named
  std::string dump_prefix{};         // if set, each step's output goes to PREFIX.NUMBER-STEP.ll
};

// Several modules are linked first. Throws Error for code that the device can't run.
std::string lower(const std::vector<std::string>& bitcode, const LoweringOptions& options);

// Runs only the named steps on one module, which may be text, and returns it as a dump shows it.
std::string run_steps(const std::string& ir, const std::vector<std::string>& names,
                      const LoweringOptions& options);

}  // namespace hit::compiler
