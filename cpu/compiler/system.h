// Files and child processes. All of these throw Error.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace hit::compiler {

using Strings = std::vector<std::string>;

inline void append(Strings& to, const Strings& more) {
  to.insert(to.end(), more.begin(), more.end());
}

std::string read_file(const std::string& path);
// A reader sees all of the new contents or none.
void write_file(const std::string& path, llvm::StringRef contents);
void append_to_file(const std::string& path, llvm::StringRef contents);

std::string digest(const Strings& parts);

// The installation that this hipcc is part of.
std::string prefix_dir();
// A program from beside hipcc's clang.
std::string llvm_tool(const char* name);

// Prints the command first if HIPCC_VERBOSE is set.
void run(const Strings& command);
bool try_run(const Strings& command, const std::string& error_log);

// A temporary folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  // A new name on each call.
  std::string file(const std::string& name) {
    return dir_ + "/" + std::to_string(count_++) + "-" + name;
  }

 private:
  std::string dir_;
  int count_ = 0;
};

}  // namespace hit::compiler
