#include "header_log.h"

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "environment.h"
#include "files.h"
#include "header_facts.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

// Names an anonymous file from any working folder, and without the space that gcc can't take.
std::string path_of(int descriptor) {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor);
}

Strings parts_of_variables(std::initializer_list<const char*> variables, char separator) {
  Strings parts;
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) append(parts, split(value, separator));
  }
  return parts;
}

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// Where a compiler's command line makes it look, and for what.
struct Search {
  explicit Search(Strings words) {
    append(words, parts_of_variables({"HIPCC_COMPILE_FLAGS_APPEND", "HIPCC_LINK_FLAGS_APPEND",
                                      "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"},
                                     ' '));
    const Strings pieces = split(terminated(words, ','), ',');  // For -Wl,... and its like.
    for (size_t i = 0; i < pieces.size(); ++i) {
      const std::string& piece = pieces[i];
      const auto value_of = [&](std::string_view flag) -> std::string {
        if (piece == flag) return i + 1 < pieces.size() ? pieces[i + 1] : "";
        return starts_with(piece, {flag}) ? piece.substr(flag.size() + (piece[flag.size()] == '='))
                                          : "";
      };
      for (const char* flag : {"-I", "-L", "-isystem", "-iquote", "-idirafter", "--include-path"}) {
        folders.insert(value_of(flag));
      }
      if (const std::string name = value_of("-l"); !name.empty()) {
        names.insert({"lib" + name + ".a", "lib" + name + ".so", name.substr(1)});
      }
      is_opaque |= starts_with(piece, {"@", "-optf", "--options-file", "--config", "-B", "-specs"});
      if (i == 0 || pieces[i - 1] != "-o") named.insert(piece.substr(piece.find('=') + 1));
    }
    named.insert(words.front());
    const Strings more =
        parts_of_variables({"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}, ':');
    folders.insert(more.begin(), more.end());
    folders.erase("");
  }

  Names folders = {"/usr/local/include", "/usr/local/lib"};
  Names names;
  Names named;             // Most of these are no files.
  bool is_opaque = false;  // Further words or tools come from elsewhere.
};

}  // namespace

HeaderLog::HeaderLog()
    : gcc_rules_(memfd_create("gcc", MFD_CLOEXEC)),
      clang_list_(memfd_create("clang", MFD_CLOEXEC)) {
  unsetenv("DEPENDENCIES_OUTPUT");  // It would take precedence.
  setenv("SUNPRO_DEPENDENCIES", path_of(gcc_rules_).c_str(), 1);
  setenv("CC_PRINT_HEADERS", "1", 1);
  setenv("CC_PRINT_HEADERS_FILE", path_of(clang_list_).c_str(), 1);
}

HeaderLog::~HeaderLog() {
  close(gcc_rules_);
  close(clang_list_);
}

bool HeaderLog::tell(Recorder& recorder, const Step& step) const {
  Strings logged = prerequisites_in(read_file(path_of(gcc_rules_)));
  for (const std::string& line : read_lines(path_of(clang_list_))) {
    logged.push_back(without_backslashes(line));
  }
  Names texts(logged.begin(), logged.end());
  if (step.words.empty()) {
    for (const std::string& path : texts) {
      if (is_file(path)) recorder.note_afterwards(path);
    }
    return false;
  }

  Search search(step.words);
  for (const std::string& path : search.named) {
    if (!is_file(path)) continue;
    recorder.note_afterwards(path);
    if (is_source_code(path)) texts.insert(path);
  }
  for (const char* tool : {"cc", "c++", "gcc", "g++", "as", "ld"}) {
    for (const std::string& folder : folders_in_path()) {
      if (is_file(folder + "/" + tool)) recorder.note_afterwards(folder + "/" + tool);
    }
  }
  // A cache may have answered for the compiler.
  bool is_whole = !search.is_opaque && texts.empty() == logged.empty();
  for (const std::string& path : texts) {
    recorder.note_afterwards(path);
    if (!is_file(path)) continue;
    // A new header may hide this one, under any ending of its path.
    Strings names = {path};
    if (!is_of_the_system(path) && !is_toolchain_header(path)) {
      search.folders.insert(fs::absolute(path).parent_path());
      append(names, examine({path}).probed);
      is_whole &= !contains(read_file(path), {".incbin", "#embed", "__has_embed"});
    }
    for (const std::string& name : split(terminated(names, '/'), '/')) search.names.insert(name);
  }
  for (const std::string& folder : search.folders) recorder.note_search(folder, search.names);
  return is_whole;
}

}  // namespace hit
