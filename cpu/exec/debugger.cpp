#include "exec/debugger.h"

#include <dlfcn.h>

#include <fstream>
#include <string>

namespace hit::exec {

bool is_debugged() {
  static const bool traced = [] {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
      if (line.rfind("TracerPid:", 0) == 0) return line != "TracerPid:\t0";
    }
    return false;
  }();
  return traced;
}

void show_to_debugger(const Kernel& kernel, abi::Thread** running) {
  *static_cast<abi::Thread***>(dlsym(kernel.library, abi::kRunningSymbol)) = running;
}

}  // namespace hit::exec
