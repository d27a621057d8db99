#include "compiler/precompiled_header.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

#include "compiler/error.h"
#include "compiler/header_cache.h"
#include "compiler/leading_includes.h"

namespace hit::compiler {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

// Each costs seconds and megabytes, and those after the second save little.
constexpr size_t kMaxProjectHeaders = 2;

struct Opening {
  std::string text;  // #include lines that mean the same from any folder
  size_t source_bytes = 0;
};

// The candidates, shortest first: no line at all, then up to each header of HIP or the project.
std::vector<Opening> openings_of(const std::string& source) {
  std::vector<Opening> openings(1);
  Opening opening;
  for (const LeadingInclude& include : leading_includes(read_file(source))) {
    const llvm::StringRef name = include.name;
    const std::string beside = (path::parent_path(source) + "/" + name).str();
    if (!include.is_quoted) {
      opening.text += "#include <" + include.name + ">\n";
    } else if (path::is_absolute(source) && path::is_relative(name) && fs::exists(beside)) {
      if (beside.find_first_of("\"\n") != std::string::npos) break;
      opening.text += "#include \"" + beside + "\"\n";
    } else if (name.contains("..") ||
               fs::exists(path::has_parent_path(source) ? beside : include.name)) {
      break;
    } else {
      opening.text += "#include \"" + include.name + "\"\n";
    }
    opening.source_bytes = include.end;
    if (include.is_quoted || name.contains("hip") || name.contains('_'))
      openings.push_back(opening);
    if (openings.size() > kMaxProjectHeaders) break;
  }
  return openings;
}

// With these, clang looks for headers in places that the cache doesn't watch.
bool has_hidden_inputs(const Command& command) {
  const auto is_opaque = [](llvm::StringRef flag) {
    return flag == "-include-pch" || flag == "-Xpreprocessor" || flag.startswith("-Wp,") ||
           flag.startswith("--include") || flag.startswith("-fmodules") ||
           flag.startswith("-Xarch_") || flag.startswith("-ivfsoverlay") ||
           flag.startswith("-save-temps") || flag == "-H" ||
           (flag.startswith("-include") && flag != "-include");
  };
  return llvm::any_of(command.compile_flags, is_opaque);
}

Strings search_dirs(const Command& command) {
  Strings dirs = command.include_dirs;
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(variable);
    if (value == nullptr) continue;
    llvm::SmallVector<llvm::StringRef> listed;
    llvm::StringRef(value).split(listed, ':');
    for (const llvm::StringRef dir : listed) dirs.push_back(dir.empty() ? "." : dir.str());
  }
  return dirs;
}

}  // namespace

PrecompiledHeader find_precompiled_header(const Strings& clang, const Command& command,
                                          const Source& source, Scratch& scratch) {
  if (has_hidden_inputs(command) || !fs::is_regular_file(source.path)) return {};
  HeaderRecipe recipe{clang, search_dirs(command), command.forced_includes, ""};
  try {
    const std::vector<Opening> openings = openings_of(source.path);
    for (const Opening& opening : llvm::reverse(openings)) {
      recipe.text = opening.text;
      CachedHeader header(recipe);
      const std::string file = header.find_or_build(scratch);
      if (file.empty()) continue;
      return {{"-Xclang", "-include-pch", "-Xclang", file, "-Xclang",
               "-preamble-bytes=" + std::to_string(opening.source_bytes) + ",1"},
              header.origin()};
    }
  } catch (const Error&) {
    // A cache that is full or read-only costs time, and nothing else.
  }
  return {};
}

}  // namespace hit::compiler
