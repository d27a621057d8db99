#include "exec/sanitizer.h"

#include <dlfcn.h>

#include <cstdlib>

#include "exec/abi.h"
#include "exec/report.h"

namespace hit::exec {
namespace {

std::string choose_sanitizer() {
  if (const char* asked = std::getenv("HIT_CPU_SANITIZE"); asked != nullptr && *asked != '\0') {
    std::string name = asked;
    if (name == "memory" || name == "race") return name;
    report_finding("HIT_CPU_SANITIZE is '" + name + "', and must be memory or race");
  }
  if (dlsym(RTLD_DEFAULT, abi::kChecksMemorySymbol) != nullptr) return "memory";
  return dlsym(RTLD_DEFAULT, abi::kChecksRacesSymbol) != nullptr ? "race" : "";
}

}  // namespace

const std::string& sanitizer() {
  static const auto* const name = new std::string(choose_sanitizer());  // Kernels outlive main.
  return *name;
}

void require_checks(const Kernel& kernel) {
  const std::string& name = sanitizer();
  const uint64_t checks =
      name == "race" ? abi::KernelRecord::kChecksRaces : abi::KernelRecord::kChecksMemory;
  if (name.empty() || (kernel.record->flags & checks) != 0) return;
  report_finding(describe_kernel(kernel) + " has no " + name +
                 " checks: compile its file with --hit-sanitize=" + name);
}

}  // namespace hit::exec
