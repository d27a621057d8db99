#include "compiler_search.h"

#include <filesystem>

#include "file_state.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostEntriesWalked = 1000;

Strings parts_of_variables(std::initializer_list<const char*> variables, char separator) {
  Strings parts;
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) append(parts, split(value, separator));
  }
  return parts;
}

}  // namespace

CompilerSearch::CompilerSearch(Strings words) {
  append(words, parts_of_variables({"HIPCC_COMPILE_FLAGS_APPEND", "HIPCC_LINK_FLAGS_APPEND",
                                    "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"},
                                   ' '));
  const Strings pieces = split(terminated(words, ','), ',');  // For -Wl,... and its like.
  for (size_t i = 0; i < pieces.size(); ++i) {
    const std::string& piece = pieces[i];
    const auto value_of = [&](std::string_view flag) -> std::string {
      if (!starts_with(piece, {flag})) return "";
      if (piece == flag) return i + 1 < pieces.size() ? pieces[i + 1] : "";
      return piece.substr(flag.size() + (piece[flag.size()] == '='));
    };
    folders.insert({value_of("-I"), value_of("-L"), value_of("-iquote")});
    system_folders.insert({value_of("-isystem"), value_of("-idirafter")});
    if (const std::string name = value_of("-l"); !name.empty()) {
      libraries.insert({"lib" + name + ".a", "lib" + name + ".so"});
    }
    is_opaque |= starts_with(piece, {"@", "-optf", "--options-file", "--config", "-B", "-specs",
                                     "-l:", "--sysroot", "-isysroot", "--include-", "--library"});
    if (i == 0 || pieces[i - 1] != "-o") named.insert(piece.substr(piece.find('=') + 1));
  }
  named.insert(words.front());
  for (const auto& each : parts_of_variables({"CPATH", "LIBRARY_PATH"}, ':')) folders.insert(each);
  for (const auto& each : parts_of_variables({"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}, ':')) {
    system_folders.insert(each);
  }
  system_folders.erase("");
  folders.erase("");
  folders.insert(system_folders.begin(), system_folders.end());
}

bool CompilerSearch::may_pass_through_links() const {
  size_t entries = 0;
  for (const std::string& folder : system_folders) {
    if (is_of_the_system(folder)) continue;
    std::error_code ignored;
    if (fs::weakly_canonical(folder, ignored) != fs::absolute(folder)) return true;
    for (const auto& entry : fs::recursive_directory_iterator(
             folder, fs::directory_options::skip_permission_denied, ignored)) {
      if (entry.is_symlink(ignored) || ++entries > kMostEntriesWalked) return true;
    }
  }
  return is_opaque;
}

}  // namespace hit
