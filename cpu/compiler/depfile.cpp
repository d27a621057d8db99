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

Strings read_depfile(const std::string& path) {
  const std::string text = read_file(path);
  Strings files(1);
  for (llvm::StringRef rest = llvm::StringRef(text).split(':').second; !rest.empty();) {
    if (rest.consume_front("\\\n") || rest.consume_front(" ") || rest.consume_front("\n")) {
      if (!files.back().empty()) files.emplace_back();
      continue;
    }
    if (starts_with(rest, {"\\ ", "\\#", "$$"})) rest = rest.drop_front();
    files.back() += rest.front();
    rest = rest.drop_front();
  }
  if (files.back().empty()) files.pop_back();
  return files;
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
