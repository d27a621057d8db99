#include "compiler/header_cache.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/file.h>
#include <unistd.h>

#include "compiler/depfile.h"
#include "compiler/error.h"
#include "toolchain.h"

// For each recipe the cache holds:
//   STEM.hip      the text to precompile
//   STEM.requests a byte for each request; also the lock for building it
//   STEM.inputs   the files that the latest build read
//   STEM.V.log    what clang printed; V digests the state of those files
//   STEM.V.pch    the result, unless the headers are unfit
namespace hit::compiler {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr uint64_t kMaxCacheBytes = uint64_t{2} << 30;

Strings read_lines(const std::string& file) {
  Strings lines;
  if (!fs::exists(file)) return lines;
  const std::string text = read_file(file);
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (!line.empty()) lines.push_back(line.str());
  }
  return lines;
}

llvm::sys::TimePoint<> modified(const std::string& file) {
  fs::file_status status;
  fs::status(file, status);
  return status.getLastModificationTime();
}

std::string describe_state(const std::string& file) {
  fs::file_status status;
  if (fs::status(file, status)) return file + " is missing";
  return file + " " + std::to_string(status.getSize()) + " " +
         std::to_string(status.getLastModificationTime().time_since_epoch().count());
}

// The paths under a folder that are spelt with these names only. A new header that hides one of
// the inputs changes the list; other new files don't.
void list_lookalikes(const std::string& dir, const llvm::StringSet<>& names, int depth,
                     Strings& found) {
  std::error_code error;
  for (fs::directory_iterator entry(dir, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!names.contains(path::filename(entry->path()))) continue;
    if (!fs::is_directory(entry->path())) {
      found.push_back(entry->path());
    } else if (depth > 0) {
      list_lookalikes(entry->path(), names, depth - 1, found);
    }
  }
}

// Clang doesn't record in a precompiled header which device variables host code has used, and some
// macros depend on when, or for which source, a header is read.
bool is_unfit(const std::string& header) {
  const llvm::StringRef name = header;
  if (name.contains("/hip/amd_detail/") || name.contains("/lib/clang/") ||
      name.contains("/include/c++/")) {
    return false;
  }
  static const llvm::Regex unfit(
      "__(constant|managed|DATE|TIME|BASE_FILE)__|__device__([^(#]*[;=[]|[[:space:]]*(__attribute__"
      "|alignas|__align__))|"
      "define[^\n]*__device__|texture[[:space:]]*<[^()]*;");
  return !name.startswith(std::string(toolchain::kHipIncludeDir) + "/hip/") &&
         unfit.match(read_file(header));
}

}  // namespace

CachedHeader::CachedHeader(const HeaderRecipe& recipe) : recipe_(recipe) {
  llvm::SmallString<256> dir;
  if (!path::cache_directory(dir) || path::is_relative(dir)) throw Error("no cache folder");
  path::append(dir, "hit", "precompiled-headers");
  fs::create_directories(dir);
  dir_ = std::string(dir);

  Strings paths = recipe.search_dirs;
  append(paths, recipe.forced_includes);
  llvm::SmallString<256> working_dir;
  if (llvm::any_of(paths, [](const std::string& name) { return path::is_relative(name); })) {
    fs::current_path(working_dir);
  }
  // LLVM's pruning looks only at names that start like this.
  stem_ = dir_ + "/llvmcache-" +
          digest({digest(recipe.clang), digest(paths), std::string(working_dir), recipe.text,
                  describe_state(toolchain::kClang)});
}

std::string CachedHeader::version_stem(const Strings& inputs) const {
  constexpr int kMaxHeaderDepth = 4;
  llvm::StringSet<> names;
  Strings state;
  for (const std::string& input : inputs) {
    state.push_back(describe_state(input));
    for (auto part = path::begin(input); part != path::end(input); ++part) names.insert(*part);
  }
  for (const std::string& dir : recipe_.search_dirs)
    list_lookalikes(dir, names, kMaxHeaderDepth, state);
  llvm::sort(state);
  return stem_ + "." + digest(state);
}

// Empty if the inputs have changed since the latest build.
std::string CachedHeader::current_version() const {
  const std::string version = version_stem(read_lines(stem_ + ".inputs"));
  return fs::exists(version + ".log") ? version : "";
}

// Precompiling costs more than a plain compilation, so it waits until the text has recurred. It
// waits longer for several lines, which fewer sources share and which add less to a shorter text.
bool CachedHeader::is_in_demand() const {
  const uint64_t requests_needed = llvm::count(recipe_.text, '\n') <= 1 ? 2 : 6;
  const std::string tally = stem_ + ".requests";
  append_to_file(tally, "+");
  uint64_t requests = 0;
  fs::file_size(tally, requests);
  return requests >= requests_needed;
}

void CachedHeader::build(Scratch& scratch) const {
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = kMaxCacheBytes;
  llvm::pruneCache(dir_, policy);

  if (!fs::exists(origin())) write_file(origin(), recipe_.text);
  const std::string unfinished = stem_ + ".unfinished";
  const std::string depfile = scratch.file("header.d");
  const std::string log = scratch.file("header.log");
  write_file(log, "");
  const auto started = modified(log);
  Strings command = recipe_.clang;
  append(command, {"-x", "hip", origin(), "-S", "-Xclang", "-emit-pch", "-o", unfinished, "-MD",
                   "-MF", depfile, "-MT", "header"});
  if (!try_run(command, log)) return;

  const Strings inputs = read_depfile(depfile);
  const std::string version = version_stem(inputs);
  const bool edited_meanwhile = llvm::any_of(inputs, [&](const std::string& input) {
    return input != origin() && modified(input) >= started;
  });
  if (edited_meanwhile || llvm::any_of(inputs, is_unfit)) {
    fs::remove(unfinished);
    if (edited_meanwhile) return;
  } else {
    fs::rename(unfinished, version + ".pch");
  }
  write_file(version + ".log", read_file(log));
  write_file(stem_ + ".inputs", llvm::join(inputs, "\n"));
}

std::string CachedHeader::find_or_build(Scratch& scratch) {
  std::string version = current_version();
  if (version.empty() && is_in_demand()) {
    // A second compiler waits for the first one's result. The lock ends with its holder.
    int lock = -1;
    if (fs::openFileForRead(stem_ + ".requests", lock)) return "";
    const auto unlock = llvm::make_scope_exit([&] { close(lock); });
    flock(lock, LOCK_EX);
    if (current_version().empty()) build(scratch);
    version = current_version();
  }
  if (version.empty() || !fs::exists(version + ".pch")) return "";
  llvm::errs() << read_file(version + ".log");  // the headers' warnings
  return version + ".pch";
}

}  // namespace hit::compiler
