#include "header_state.h"

#include <dirent.h>

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "files.h"
#include "header_facts.h"

namespace hit {
namespace {

constexpr int kMaxHeaderDepth = 4;

struct FolderEntry {
  std::string name;
  bool may_be_folder;
};

std::unordered_map<std::string, std::string> known_states;
std::unordered_map<std::string, std::vector<FolderEntry>> known_folders;

const std::string& known_state_of(const std::string& path) {
  const auto [place, is_new] = known_states.try_emplace(path);
  if (is_new) place->second = state_of(path);
  return place->second;
}

const std::vector<FolderEntry>& known_entries_of(const std::string& dir) {
  const auto [place, is_new] = known_folders.try_emplace(dir);
  if (DIR* const listing = is_new ? opendir(dir.c_str()) : nullptr) {
    while (const dirent* entry = readdir(listing)) {
      if (is_one_of(entry->d_name, {".", ".."})) continue;
      place->second.push_back({entry->d_name, entry->d_type != DT_REG});
    }
    closedir(listing);
  }
  return place->second;
}

// The paths under a folder that are spelt with these names only. A new header that hides one of
// the inputs changes the list; other new files don't.
void list_lookalikes(const std::string& dir, const std::unordered_set<std::string>& names,
                     int depth, std::set<std::string>& found) {
  for (const FolderEntry& entry : known_entries_of(dir)) {
    if (names.count(entry.name) == 0) continue;
    const std::string path = dir + "/" + entry.name;
    if (found.insert(path).second && depth > 0 && entry.may_be_folder) {
      list_lookalikes(path, names, depth - 1, found);
    }
  }
}

}  // namespace

std::string state_of_headers(const Strings& inputs, const Strings& probed,
                             const Strings& search_dirs) {
  Strings states;
  std::set<std::string> dirs(search_dirs.begin(), search_dirs.end()), lookalikes;
  for (const std::string& input : inputs) {
    states.push_back(known_state_of(input));
    // A name in quotes is first looked for beside the header that includes it.
    if (!is_toolchain_header(input)) dirs.insert(input.substr(0, input.rfind('/')));
  }
  const Strings parts = split(terminated(inputs, '/') + terminated(probed, '/'), '/');
  const std::unordered_set<std::string> names(parts.begin(), parts.end());
  for (const std::string& dir : dirs) list_lookalikes(dir, names, kMaxHeaderDepth, lookalikes);
  return digest({digest(states), digest({lookalikes.begin(), lookalikes.end()})});
}

void forget_state_of_headers() {
  known_states.clear();
  known_folders.clear();
}

}  // namespace hit
