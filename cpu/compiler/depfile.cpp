#include "compiler/depfile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace hit::compiler {

std::string quote_for_make(llvm::StringRef path) {
  std::string quoted;
  for (const char c : path) {
    if (c == ' ' || c == '#') quoted += '\\';
    if (c == '$') quoted += '$';
    quoted += c;
  }
  return quoted;
}

std::string make_rule(const Strings& targets, const Strings& prerequisites) {
  std::string rule = llvm::join(targets, " ") + ":";
  llvm::StringSet<> listed;
  for (const std::string& file : prerequisites) {
    if (listed.insert(file).second) rule += " \\\n  " + quote_for_make(file);
  }
  return rule + "\n";
}

}  // namespace hit::compiler
