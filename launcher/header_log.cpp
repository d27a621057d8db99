#include "header_log.h"

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "compiler_search.h"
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

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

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

  CompilerSearch search(step.words);
  Names sought = search.libraries;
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
    for (const std::string& name : split(terminated(names, '/'), '/')) sought.insert(name);
  }
  for (const std::string& folder : search.folders) recorder.note_search(folder, sought);
  return is_whole;
}

}  // namespace hit
