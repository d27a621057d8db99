#include "header_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>

#include "header_facts.h"
#include "programs.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kMaxCacheBytes = uintmax_t{2} << 30;
constexpr size_t kMaxRecipes = 2000;
constexpr int kMaxHeaderDepth = 4;

// Removes the recipes that were asked for longest ago. Other compilers may be doing the same.
void prune(const fs::path& cache) {
  std::error_code gone;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> recipes;
  for (const fs::path& dir : fs::directory_iterator(cache)) {
    recipes.emplace(std::max(last_write_time(dir, gone), last_write_time(dir / "requests", gone)),
                    dir);
  }
  uintmax_t bytes = 0;
  size_t count = 0;
  for (const auto& [time, dir] : recipes) {
    for (const fs::path& file : fs::directory_iterator(dir, gone)) {
      if (const uintmax_t size = file_size(file, gone); !gone) bytes += size;
    }
    if (bytes > kMaxCacheBytes || ++count > kMaxRecipes) remove_all(dir, gone);
  }
}

// The paths under a folder that are spelt with these names only. A new header that hides one of
// the inputs changes the list; other new files don't.
void list_lookalikes(const std::string& dir, const std::set<std::string, std::less<>>& names,
                     int depth, std::set<std::string>& found) {
  DIR* const listing = opendir(dir.c_str());
  if (listing == nullptr) return;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (is_one_of(name, {".", ".."}) || names.count(name) == 0) continue;
    const std::string path = dir + "/" + entry->d_name;
    if (found.insert(path).second && depth > 0 && entry->d_type != DT_REG) {
      list_lookalikes(path, names, depth - 1, found);
    }
  }
  closedir(listing);
}

// Held by this process and its children, so it ends with the last of them.
class Lock {
 public:
  explicit Lock(const std::string& path) : descriptor_(open(path.c_str(), O_WRONLY)) {
    if (flock(descriptor_, LOCK_EX) != 0) throw std::runtime_error("can't lock " + path);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { close(descriptor_); }

 private:
  int descriptor_;
};

// The folder of one recipe:
//   header.hip  the text to precompile
//   requests    a byte for each request; also the lock for building
//   inputs      the files that the latest build read
//   probed      the names that they looked for
//   V.log       what clang printed; V digests the state of those files
//   V.pch       the result, unless the headers are unfit
class Entry {
 public:
  explicit Entry(const HeaderRecipe& recipe)
      : recipe_(recipe),
        dir_(cache_dir("precompiled-headers/" +
                       digest({digest(recipe.clang), digest(recipe.search_dirs), recipe.working_dir,
                               recipe.text, state_of(recipe.clang.front())}))) {}

  std::optional<CachedHeader> find_or_build(Scratch& scratch) const {
    append_to_file(file("requests"), "+");
    std::string version = current_version();
    if (version.empty() && is_in_demand()) {
      const Lock lock(file("requests"));  // A second compiler waits for the first one's result.
      if (current_version().empty()) build(scratch);
      version = current_version();
    }
    if (version.empty() || !fs::exists(version + ".pch")) return std::nullopt;
    return CachedHeader{version + ".pch", file("header.hip"), read_lines(file("inputs")),
                        read_file(version + ".log")};
  }

 private:
  std::string file(const std::string& name) const { return dir_ + "/" + name; }

  std::string version_of(const Strings& inputs, const Strings& probed) const {
    std::set<std::string> state = {state_of(file("header.hip"))};
    std::set<std::string> dirs(recipe_.search_dirs.begin(), recipe_.search_dirs.end());
    for (const std::string& input : inputs) {
      state.insert(state_of(input));
      // A name in quotes is first looked for beside the header that includes it.
      if (!is_toolchain_header(input)) dirs.insert(input.substr(0, input.rfind('/')));
    }
    const Strings parts = split(terminated(inputs, '/') + terminated(probed, '/'), '/');
    const std::set<std::string, std::less<>> names(parts.begin(), parts.end());
    for (const std::string& dir : dirs) list_lookalikes(dir, names, kMaxHeaderDepth, state);
    return file(digest({state.begin(), state.end()}));
  }

  // Empty if the inputs have changed since the latest build.
  std::string current_version() const {
    if (!fs::exists(file("inputs"))) return "";
    const std::string version = version_of(read_lines(file("inputs")), read_lines(file("probed")));
    return fs::exists(version + ".log") ? version : "";
  }

  // Precompiling costs more than a plain compilation, so it waits until the text has recurred. It
  // waits longer for several lines, which fewer sources share and which add less to a shorter text.
  // A check of the compiler can't wait.
  bool is_in_demand() const {
    if (std::getenv("HIT_PRECOMPILE_AT_ONCE") != nullptr) return true;
    return fs::file_size(file("requests")) >= (split(recipe_.text, '\n').size() <= 1 ? 2 : 6);
  }

  void build(Scratch& scratch) const {
    prune(fs::path(dir_).parent_path());
    for (const fs::path& old : fs::directory_iterator(dir_)) {
      if (old.filename() != "requests") remove(old);
    }
    write_file(file("header.hip"), recipe_.text);

    const std::string list = scratch.file("headers"), log = scratch.file("header.log");
    Strings command = recipe_.clang;
    // Newer clangs refuse a second action.
    command.erase(std::remove_if(command.begin(), command.end(), asks_for_code), command.end());
    if (!has_word(command, {"-cc1"})) command.emplace_back("-S");  // so that it runs one job only
    append(command, {"-o", file("draft"), "-x", "hip", file("header.hip")});
    append(command,
           recipe_.frontend({"-emit-pch", "-sys-header-deps", "-header-include-file", list}));
    if (!succeeds(command, {log})) return;

    std::set<std::string> distinct;
    for (const std::string& line : read_lines(list)) distinct.insert(without_backslashes(line));
    const Strings inputs(distinct.begin(), distinct.end());
    const HeaderFacts facts = examine(inputs);
    const std::string version = version_of(inputs, facts.probed);
    for (const std::string& input : inputs) {
      // Clang may have read the older text.
      if (may_have_changed_since(input, file("header.hip"))) return;
    }
    if (facts.are_fit) fs::rename(file("draft"), version + ".pch");
    fs::remove(file("draft"));
    write_file(version + ".log", read_file(log));
    write_file(file("probed"), terminated(facts.probed, '\n'));
    write_file(file("inputs"), terminated(inputs, '\n'));
  }

  const HeaderRecipe& recipe_;
  std::string dir_;
};

}  // namespace

bool asks_for_code(const std::string& flag) {
  return is_one_of(flag, {"-emit-obj", "-emit-llvm-bc"});
}

Strings HeaderRecipe::frontend(const Strings& flags) const {
  if (has_word(clang, {"-cc1"})) return flags;
  Strings passed;
  for (const std::string& flag : flags) append(passed, {"-Xclang", flag});
  return passed;
}

std::optional<CachedHeader> find_or_build(const HeaderRecipe& recipe, Scratch& scratch) {
  return Entry(recipe).find_or_build(scratch);
}

}  // namespace hit
