#include "compiler/system.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "compiler/error.h"
#include "programs.h"
#include "toolchain.h"

namespace hit::compiler {

std::string prefix_dir() {
  const std::string self = llvm::sys::fs::getMainExecutable("hipcc", nullptr);
  return llvm::sys::path::parent_path(llvm::sys::path::parent_path(self)).str();
}

std::string llvm_tool(const char* name) { return std::string(toolchain::kToolsDir) + "/" + name; }

void run(const Strings& command) {
  if (!succeeds(command)) throw Error("");
}

}  // namespace hit::compiler
