#include "shelves.h"

#include <filesystem>
#include <map>

#include "files.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

// A key's first digit picks one of sixteen shelves, so that no step has to look at them all.
constexpr uintmax_t kBytesOnAShelf = (uintmax_t{2} << 30) / 16;
constexpr size_t kTextsOfAKey = 8;

std::string shelf_of(const std::string& key) {
  return cache_dir("kept-builds/" + key.substr(0, 1));
}

Strings latest_first(const std::string& shelf, const std::string& start) {
  std::multimap<fs::file_time_type, std::string, std::greater<>> by_time;
  for (const fs::path& file : fs::directory_iterator(shelf)) {
    if (!starts_with(file.filename().native(), {start})) continue;
    std::error_code gone;
    by_time.emplace(last_write_time(file, gone), file);
  }
  Strings files;
  for (const auto& [time, file] : by_time) files.push_back(file);
  return files;
}

}  // namespace

void shelve(const std::string& key, const std::string& text) {
  const std::string shelf = shelf_of(key), start = shelf + "/" + key;
  write_file(start + "-" + digest({text}), text);
  uintmax_t bytes = 0;
  size_t of_this_key = 0;
  for (const std::string& file : latest_first(shelf, "")) {
    std::error_code gone;
    const uintmax_t size = fs::file_size(file, gone);
    if (gone) continue;
    const bool is_one_too_many = starts_with(file, {start}) && ++of_this_key > kTextsOfAKey;
    if (bytes + size > kBytesOnAShelf || is_one_too_many) {
      fs::remove(file, gone);
    } else {
      bytes += size;
    }
  }
}

Strings shelved_under(const std::string& key) { return latest_first(shelf_of(key), key); }

std::string take_down(const std::string& file) {
  std::string text = read_file(file);
  if (file.substr(file.rfind('-') + 1) != digest({text})) {
    throw std::runtime_error(file + " is damaged");
  }
  return text;
}

void note_use_of(const std::string& file) {
  std::error_code is_read_only;
  fs::last_write_time(file, fs::file_time_type::clock::now(), is_read_only);
}

}  // namespace hit
