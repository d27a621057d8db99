#include "header_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "header_facts.h"
#include "header_state.h"
#include "programs.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kMaxCacheBytes = uintmax_t{2} << 30;
constexpr size_t kMaxRecipes = 2000;
constexpr size_t kManySources = 6;
constexpr char kOrigin[] = "header.hip";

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

// No later line of a source can change what the templates in these do with their own types.
bool is_installed(const std::string& header) {
  return is_toolchain_header(header) || starts_with(header, {"/usr/include/"});
}

bool forces_a_header(const Strings& clang) {
  const auto names_one = [](const std::string& flag, const std::string& value) {
    return flag == "-include" && !contains(value, {"__clang_hip_runtime_wrapper.h"});
  };
  return std::adjacent_find(clang.begin(), clang.end(), names_one) != clang.end();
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

// The folder of one layer:
//   header.hip  the text to precompile
//   requests    a line for each request; also the lock for building
//   below       the precompiled header that the latest build rests on, if any
//   inputs      the files that both read
//   probed      the names that those looked for
//   V.log       what clang printed for both; V digests the state of those files
//   V.pch       the result, unless the headers are unfit
class Layer {
 public:
  Layer(const HeaderRecipe& recipe, size_t opening, const Layer* below)
      : recipe_(recipe),
        opening_(opening),
        below_(below),
        dir_(cache_dir("precompiled-headers/" +
                       digest({digest(recipe.clang), digest(recipe.search_dirs), recipe.working_dir,
                               recipe.openings[opening], state_of(recipe.clang.front())}))) {
    append_to_file(file("requests"),
                   digest({recipe.source}) + " " + digest({recipe.source_text}) + "\n");
  }

  // It has no layers if this one can't be had.
  CachedHeader find_or_build(Scratch& scratch) const {
    if (std::optional<CachedHeader> header = find()) return *header;
    if (!is_in_demand()) return {};
    const CachedHeader below = below_ != nullptr ? below_->find_or_build(scratch) : CachedHeader{};
    if (below_ != nullptr && below.layers.empty()) return {};

    const Lock lock(file("requests"));  // A second compiler waits for the first one's result.
    forget_state_of_headers();
    if (!find()) build(below, scratch);
    return find().value_or(CachedHeader{});
  }

 private:
  // Nothing if the inputs have changed since the latest build, and no layers if they are unfit.
  std::optional<CachedHeader> find() const {
    CachedHeader header{read_lines(file("below")), read_lines(file("inputs")),
                        read_lines(file("probed")), "", opening_};
    if (!fs::exists(file(kOrigin))) return std::nullopt;
    const std::string version = version_of(header);
    if (!fs::exists(version + ".log")) return std::nullopt;
    if (!fs::exists(version + ".pch")) return CachedHeader{};
    header.layers.push_back(version + ".pch");
    header.warnings = read_file(version + ".log");
    return header;
  }

  // Precompiling costs more than a plain compilation, so it waits until the text has recurred. A
  // longer opening adds less to a shorter one, so it waits for many sources, or for one that is
  // being edited. A check of the compiler can't wait.
  bool is_in_demand() const {
    if (std::getenv("HIT_PRECOMPILE_AT_ONCE") != nullptr) return true;
    const Strings requests = read_lines(file("requests"));
    if (opening_ <= 1) return requests.size() > 1;
    const std::set<std::string> distinct(requests.begin(), requests.end());
    const std::string source = digest({recipe_.source});
    const auto is_of_source = [&](const std::string& each) { return starts_with(each, {source}); };
    return distinct.size() >= kManySources ||
           std::count_if(distinct.begin(), distinct.end(), is_of_source) > 1;
  }

  std::string file(const std::string& name) const { return dir_ + "/" + name; }

  std::string version_of(const CachedHeader& header) const {
    Strings states = {state_of(file(kOrigin)),
                      state_of_headers(header.inputs, header.probed, recipe_.search_dirs)};
    for (const std::string& below : header.layers) states.push_back(state_of(below));
    return file(digest(states));
  }

  // Returns the headers that clang read, or nothing if it failed.
  std::optional<Strings> precompile(const Strings& flags, const std::string& log,
                                    Scratch& scratch) const {
    const std::string list = scratch.file("headers");
    Strings command = recipe_.clang;
    // Newer clangs refuse a second action.
    command.erase(std::remove_if(command.begin(), command.end(), asks_for_code), command.end());
    if (!has_word(command, {"-cc1"})) command.emplace_back("-S");  // so that it runs one job only
    append(command, {"-o", file("draft"), "-x", "hip", file(kOrigin)});
    append(command, recipe_.frontend(flags));
    append(command,
           recipe_.frontend({"-emit-pch", "-sys-header-deps", "-header-include-file", list}));
    write_file(log, "");
    if (!succeeds(command, {log})) return std::nullopt;
    std::set<std::string> distinct;
    for (const std::string& line : read_lines(list)) distinct.insert(without_backslashes(line));
    return Strings(distinct.begin(), distinct.end());
  }

  // The C++ library's own inline functions use over a hundred templates, which each source would
  // instantiate again. A project's templates must wait for the end of the source, whose later
  // overloads they may call, and a project's header may stand in for one of the library's.
  std::optional<Strings> precompile_library(const std::string& log, Scratch& scratch) const {
    std::optional<Strings> inputs = precompile({"-fpch-instantiate-templates"}, log, scratch);
    if (inputs && std::all_of(inputs->begin(), inputs->end(), is_installed)) return inputs;
    return precompile({}, log, scratch);
  }

  void build(CachedHeader header, Scratch& scratch) const {
    prune(fs::path(dir_).parent_path());
    for (const fs::path& old : fs::directory_iterator(dir_)) {
      if (old.filename() != "requests") remove(old);
    }
    write_file(file(kOrigin), recipe_.openings[opening_]);

    const std::string log = scratch.file("header.log");
    const bool is_only_the_library = opening_ == 0 && !forces_a_header(recipe_.clang);
    const Strings basis =
        below_ != nullptr ? Strings{"-include-pch", header.layers.back()} : Strings{};
    const std::optional<Strings> inputs =
        is_only_the_library ? precompile_library(log, scratch) : precompile(basis, log, scratch);
    if (!inputs) return;
    const HeaderFacts facts = examine(*inputs);
    append(header.inputs, *inputs);
    append(header.probed, facts.probed);
    forget_state_of_headers();
    const std::string version = version_of(header);
    // This version vouches for the layer below too, whose headers may have been edited meanwhile.
    if (below_ != nullptr && below_->find().value_or(CachedHeader{}).layers != header.layers)
      return;
    for (const std::string& input : *inputs) {
      // Clang may have read the older text.
      if (may_have_changed_since(input, file(kOrigin))) return;
    }
    if (facts.are_fit) fs::rename(file("draft"), version + ".pch");
    fs::remove(file("draft"));
    write_file(version + ".log", header.warnings + read_file(log));
    write_file(file("below"), terminated(header.layers, '\n'));
    write_file(file("probed"), terminated(header.probed, '\n'));
    write_file(file("inputs"), terminated(header.inputs, '\n'));
  }

  const HeaderRecipe& recipe_;
  size_t opening_;
  const Layer* below_;  // may be null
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

bool CachedHeader::has_origin(const std::string& path) const {
  return std::any_of(layers.begin(), layers.end(), [&](const std::string& layer) {
    return path == layer.substr(0, layer.rfind('/') + 1) + kOrigin || path == layer;
  });
}

CachedHeader find_or_build(const HeaderRecipe& recipe, Scratch& scratch) {
  const Layer first(recipe, 0, nullptr);
  // Clang forgets that one layer has made a constant of another available to kernels, which breaks
  // `blockIdx.x`. So nothing but the C++ library and clang's own headers may lie below a layer.
  const Layer* const below = forces_a_header(recipe.clang) ? nullptr : &first;
  for (size_t opening = recipe.openings.size() - 1; opening > 0; --opening) {
    CachedHeader header = Layer(recipe, opening, below).find_or_build(scratch);
    if (!header.layers.empty()) return header;
  }
  return first.find_or_build(scratch);
}

}  // namespace hit
