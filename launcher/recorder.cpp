#include "recorder.h"

#include <filesystem>
#include <optional>

#include "environment.h"
#include "files.h"

namespace hit {
namespace {

namespace fs = std::filesystem;
using Kind = Fact::Kind;

constexpr int kMaxSearchDepth = 4;
constexpr char kInconclusive[] = "?";  // It starts such a stamp until the fact is stored.

// These caches grow all the time, and check the true inputs on each use, which we see.
bool is_in_a_cache(const std::string& path) {
  static const char* const ccache = std::getenv("CCACHE_DIR");
  return contains(path + "/", {"/hit/precompiled-headers/", "/hit/hipcc-commands/", "/.ccache/",
                               "/.cache/ccache/", "/ccache-tmp/"}) ||
         (ccache != nullptr && *ccache != '\0' && starts_with(path, {ccache + std::string("/")}));
}

// A link at the end stays, since that is what a step creates or replaces.
std::string real_path_of(const std::string& path) {
  const fs::path whole = fs::absolute(path);
  std::error_code error;
  const fs::path folder = fs::weakly_canonical(whole.parent_path(), error);
  return error ? path : from_root((folder / whole.filename()).lexically_normal());
}

// The stamp is taken first, so an edit during the reading spoils it.
Fact observe(Kind kind, const std::string& subject) {
  Fact fact{kind, subject};
  const Stamp stamp = fact.current_stamp();
  if (kind == Kind::input && is_incidental(subject, stamp)) fact.kind = Kind::output;
  fact.stamp = (stamp.is_conclusive ? "" : kInconclusive) + stamp.text;
  fact.content = stamp.text == kAbsent                           ? stamp.text
                 : stamp.is_conclusive && !stamp.outline.empty() ? stamp.outline
                                                                 : fact.current_content();
  return fact;
}

bool is_conclusive(const Fact& fact) { return !starts_with(fact.stamp, {kInconclusive}); }

// The fact as it is now, unless the file has been touched since.
std::optional<Fact> confirm(const Fact& before) {
  const Stamp stamp = before.current_stamp();
  if (stamp.text != before.stamp.substr(is_conclusive(before) ? 0 : 1)) return std::nullopt;
  if (is_conclusive(before)) return before;
  if (before.current_content() != before.content) return std::nullopt;
  return Fact{before.kind, before.subject, stamp.is_conclusive ? stamp.text : "", before.content};
}

}  // namespace

Recorder::Recorder(const Step& step, std::string scratch)
    : step_(step), scratch_(std::move(scratch)) {
  write_file(step.start_mark(), "");
  looked_at_.emplace(step.description(), observe(Kind::input, step.description()));
  for (const std::string& input : step.inputs) {
    planned_inputs_.emplace(from_root(input), observe(Kind::input, from_root(input)));
  }
  for (const std::string& path : step.possible_outputs) {
    if (is_absent(path)) not_yet_made_.insert(path);
  }
}

bool Recorder::is_irrelevant(const std::string& path) const {
  // Programs pass through the folders above these two, which another run may place elsewhere.
  static const std::string root = fs::current_path();
  if (starts_with(root, {path + "/"}) || starts_with(scratch_, {path + "/"})) return true;
  // The loader's list changes with any package, and the libraries in it are recorded anyway.
  return path == "/" || path == "/etc/ld.so.cache" || starts_with(path, {scratch_}) ||
         (starts_with(path + "/", {"/proc/", "/sys/", "/dev/"}) && !contains(path, {"/dev/shm/"}));
}

void Recorder::note(const Access& access) {
  const std::string path = from_root(access.path);
  if (access.kind == Access::Kind::execute) cache_users_.erase(access.process);
  if (is_in_a_cache(path)) return note_cache_use(access);
  if (access.kind == Access::Kind::list) {
    if (starts_with(path + "/", {scratch_, "/proc/", "/sys/"}) || path == "/dev") return;
    const auto [place, is_new] = listed_.try_emplace(path);
    if (is_new) place->second = {stamp_of(path, true), entries_of(path)};
    place->second.is_search &= cache_users_.count(access.process) != 0;
  } else if (is_irrelevant(path)) {
    return;
  } else if (access.kind == Access::Kind::write || access.kind == Access::Kind::move_to) {
    if (access.kind == Access::Kind::move_to) moved_to_.insert(real_path_of(path));
    note_write(path);
  } else if (looked_at_.count(path) == 0 && created_.count(path) == 0) {
    looked_at_.emplace(path, observe(Kind::input, path));
  }
}

// precompile/header_state.cpp lists the include folders, but only to find there the names in two
// files of its own. Any other new file in those folders must not make the step stale.
void Recorder::note_cache_use(const Access& access) {
  cache_users_.insert(access.process);
  const std::string name = fs::path(access.path).filename();
  if (access.kind != Access::Kind::look || !is_one_of(name, {"inputs", "probed"})) return;
  try {
    const auto [text, is_new] = lists_of_cache_.insert(terminated(read_lines(access.path), '/'));
    if (!is_new) return;
    const Strings parts = split(*text, '/');
    sought_by_cache_.insert(parts.begin(), parts.end());
  } catch (const std::runtime_error&) {
    // Another compiler has just removed the entry, so this one can't use it either.
  }
}

void Recorder::note_write(const std::string& path) {
  const std::string real = real_path_of(path);
  if (written_.insert(real).second && is_absent(real)) note_creation(real);
  if (created_.count(real) != 0) created_.insert(path);
}

// It is listed at once, so that the next run can remove it even if this one is killed.
void Recorder::note_creation(const std::string& real_path) {
  written_.insert(real_path);
  created_.insert(real_path);
  if (is_in_root(real_path)) append_to_file(step_.creations(), real_path + '\0');
}

void Recorder::note_afterwards(const std::string& any_path) {
  const std::string path = from_root(any_path);
  if (is_irrelevant(path) || is_in_a_cache(path) || looked_at_.count(path) != 0) return;
  Fact& fact = looked_at_[path] = observe(Kind::input, path);
  // In the build root it was made by an earlier step, perhaps within the same tick of the clock.
  if (!is_in_root(path) && may_have_changed_since(path, step_.start_mark())) {
    fact.stamp = fact.content = "unknown";
  }
}

void Recorder::note_search(const std::string& any_folder, const Names& names, int depth) {
  const std::string folder = from_root(any_folder);
  if (starts_with(folder, {scratch_}) || is_in_a_cache(folder)) return;
  const Strings entries = entries_of(folder);
  for (const std::string& name : names) {
    if (is_one_of(name, {"", ".", ".."})) continue;
    const std::string path = fs::path(folder) / name;
    if (!std::binary_search(entries.begin(), entries.end(), name)) {
      misses_[folder].insert(name);
    } else if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      note_afterwards(path);
    } else if (depth < kMaxSearchDepth) {
      note_search(path, names, depth + 1);
    }
  }
}

void Recorder::believe_the_plan() {
  for (const std::string& path : not_yet_made_) {
    if (is_absent(path)) continue;
    note_creation(real_path_of(path));
    moved_to_.insert(real_path_of(path));
  }
  for (const auto& [path, before] : planned_inputs_) {
    // Of the files that a shell command names, any but a source may be one that it writes.
    const bool is_read = !step_.words.empty() || is_source_code(path) || confirm(before);
    if (is_read) looked_at_.emplace(path, before);
  }
}

void Recorder::settle_creations() {
  for (const std::string& path : moved_to_) {
    if (created_.count(path) == 0 || !stamp_of(path).is_real_folder) continue;
    std::error_code ignored;
    for (const fs::path& each : fs::recursive_directory_iterator(path, ignored))
      note_creation(each);
  }
  Strings lasting;
  for (const std::string& path : written_) {
    if (created_.count(path) != 0 && is_in_root(path) && !is_absent(path)) lasting.push_back(path);
  }
  write_file(step_.creations(), terminated(lasting, '\0'));
}

std::vector<Fact> Recorder::facts() {
  for (const auto& [path, before] : looked_at_) add_input(before);
  for (const auto& [folder, before] : listed_) add_listing(folder, before);
  for (const auto& [folder, names] : misses_) add_misses(folder, names);
  const std::string output = step_.output.empty() ? "" : real_path_of(step_.output);
  for (const std::string& path : written_) {
    if (is_absent(path)) continue;
    add(observe(is_in_root(path) || path == output ? Kind::output : Kind::remnant, path));
  }
  add_commands();
  if (!system_facts_.empty()) own_facts_.push_back({Kind::system, share(text_of(system_facts_))});
  own_facts_.push_back({Kind::environment, share(environment_text()), "", host_name()});
  return own_facts_;
}

void Recorder::add_input(const Fact& before) {
  const fs::path path = before.subject;
  if (created_.count(path) != 0) return;
  if (const std::optional<Fact> after = confirm(before)) {
    if (after->content != kAbsent) return add(*after);
    misses_[path.has_parent_path() ? path.parent_path() : "."].insert(path.filename());
    return;
  }
  const std::string real = real_path_of(path);
  if (created_.count(real) != 0) return;
  Fact after = observe(is_in_root(real) ? Kind::output : before.kind, path);
  const bool wrote_it = written_.count(real) != 0;
  if (!wrote_it || after.content != before.content) {
    note_doubt(before.subject + " changed while it was being built");
  }
  add(wrote_it ? std::move(after) : Fact{before.kind, path, "", before.content});
}

void Recorder::add_listing(const std::string& folder, const Listing& before) {
  if (created_.count(folder) != 0) return;
  Names entries(before.entries.begin(), before.entries.end());
  if (before.is_search) {
    Names& missed = misses_[folder];
    for (const std::string& name : sought_by_cache_) {
      const bool is_missed = !name.empty() && name[0] != '.' && entries.count(name) == 0;
      if (is_missed) missed.insert(missed.end(), name);
    }
    return;
  }
  // The entries that the step itself has added or removed are no news to it.
  const std::string prefix = folder == "." ? "" : folder + "/";
  for (auto each = written_.lower_bound(prefix);
       each != written_.end() && starts_with(*each, {prefix}); ++each) {
    const std::string name = each->substr(prefix.size());
    entries.erase(name);
    if (!contains(name, {"/"}) && name != "." && !is_absent(*each)) entries.insert(name);
  }
  add({is_in_root(folder) ? Kind::build_listing : Kind::listing, folder,
       before.stamp.is_conclusive ? before.stamp.text : "",
       digest({entries.begin(), entries.end()})});
}

// While the folder's stamp holds, no check needs to look for the names.
void Recorder::add_misses(const std::string& folder, const Names& names) {
  Fact fact{Kind::misses, folder};
  std::string path = from_root(fs::path(folder) / "?");
  const size_t start_of_name = path.size() - 1;
  for (const std::string& name : names) {
    path.replace(start_of_name, path.npos, name);
    if (created_.count(path) == 0) fact.content.append(name).push_back('/');
  }
  const Stamp stamp = fact.current_stamp();
  if (stamp.is_conclusive && fact.new_arrival().empty()) fact.stamp = stamp.text;
  add(std::move(fact));
}

void Recorder::add_commands() {
  Names names;
  for (const std::string& folder : folders_in_path()) {
    if (!starts_with(folder, {"/"})) continue;  // Its paths are inputs like any other.
    const std::string prefix = from_root(folder) + "/";
    for (auto each = looked_at_.lower_bound(prefix);
         each != looked_at_.end() && starts_with(each->first, {prefix}); ++each) {
      const std::string name =
          each->first.substr(each->first.find_first_not_of('/', prefix.size()));
      if (!contains(name, {"/"}) && !is_one_of(name, {".", ".."})) names.insert(name);
    }
  }
  for (const std::string& name : names) add(observe(Kind::command, name));
}

void Recorder::add(Fact fact) {
  if (!is_conclusive(fact)) fact.stamp.clear();
  const bool is_shared = is_of_the_system(fact.subject) && planned_inputs_.count(fact.subject) == 0;
  (is_shared ? system_facts_ : own_facts_).push_back(std::move(fact));
}

}  // namespace hit
