#include "header_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <deque>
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
//   requests    a byte for each request; also the lock for building
//   below       the precompiled headers that the latest build rests on
//   inputs      the files that it and they read
//   probed      the names that those looked for
//   V.log       what clang printed for them all; V digests the state of those files
//   V.pch       the result, unless the headers are unfit
class Layer {
 public:
  // `key` stands for the compiler and all the texts up to this one.
  Layer(const HeaderRecipe& recipe, const std::string& text, const std::string& key,
        const Layer* below)
      : recipe_(recipe), text_(text), below_(below), dir_(cache_dir("precompiled-headers/" + key)) {
    append_to_file(file("requests"), "+");
  }

  // This layer if it can be had, or else the highest below it that can.
  CachedHeader find_or_build(size_t height, Scratch& scratch) const {
    std::optional<CachedHeader> header = find();
    if (header && !header->layers.empty()) return *header;
    CachedHeader below = below_ ? below_->find_or_build(height - 1, scratch) : CachedHeader{};
    if (header || below.layers.size() + 1 < height || !is_in_demand()) return below;

    const Lock lock(file("requests"));  // A second compiler waits for the first one's result.
    forget_state_of_headers();
    if (!find()) build(below, scratch);
    header = find();
    return header && !header->layers.empty() ? *header : below;
  }

 private:
  // Nothing if the inputs have changed since the latest build, and no layers if they are unfit.
  std::optional<CachedHeader> find() const {
    CachedHeader header{read_lines(file("below")), read_lines(file("inputs")),
                        read_lines(file("probed")), ""};
    if (!fs::exists(file(kOrigin))) return std::nullopt;
    const std::string version = version_of(header);
    if (!fs::exists(version + ".log")) return std::nullopt;
    if (!fs::exists(version + ".pch")) return CachedHeader{};
    header.layers.push_back(version + ".pch");
    header.warnings = read_file(version + ".log");
    return header;
  }

  // Precompiling costs more than a plain compilation, so it waits until the text has recurred.
  // A check of the compiler can't wait.
  bool is_in_demand() const {
    return std::getenv("HIT_PRECOMPILE_AT_ONCE") != nullptr || fs::file_size(file("requests")) > 1;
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
  // overloads they may call.
  std::optional<Strings> precompile_first(const std::string& log, Scratch& scratch) const {
    std::optional<Strings> inputs = precompile({"-fpch-instantiate-templates"}, log, scratch);
    if (inputs && std::all_of(inputs->begin(), inputs->end(), is_installed)) return inputs;
    return precompile({}, log, scratch);
  }

  void build(CachedHeader header, Scratch& scratch) const {
    prune(fs::path(dir_).parent_path());
    for (const fs::path& old : fs::directory_iterator(dir_)) {
      if (old.filename() != "requests") remove(old);
    }
    write_file(file(kOrigin), text_);

    const std::string log = scratch.file("header.log");
    const std::optional<Strings> inputs =
        header.layers.empty() ? precompile_first(log, scratch)
                              : precompile({"-include-pch", header.layers.back()}, log, scratch);
    if (!inputs) return;
    const HeaderFacts facts = examine(*inputs);
    append(header.inputs, *inputs);
    append(header.probed, facts.probed);
    forget_state_of_headers();
    const std::string version = version_of(header);
    // This version vouches for the layers below too, whose headers may have been edited meanwhile.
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
  const std::string& text_;
  const Layer* below_;  // null for the first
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
  std::string key = digest({digest(recipe.clang), digest(recipe.search_dirs), recipe.working_dir,
                            state_of(recipe.clang.front())});
  std::deque<Layer> layers;
  for (const std::string& text : recipe.layers) {
    key = digest({key, text});
    layers.emplace_back(recipe, text, key, layers.empty() ? nullptr : &layers.back());
  }
  return layers.back().find_or_build(layers.size(), scratch);
}

}  // namespace hit
