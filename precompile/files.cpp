#include "files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <tuple>

namespace hit {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), "can't " + what);
}

bool store(const std::string& path, std::string_view contents, std::ios::openmode mode) {
  return (std::ofstream(path, std::ios::binary | mode) << contents).flush().good();
}

}  // namespace

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail("read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Strings read_lines(const std::string& path) {
  return fs::exists(path) ? split(read_file(path), '\n') : Strings{};
}

void write_file(const std::string& path, std::string_view contents) {
  const bool is_device = fs::is_other(fs::status(path));
  const std::string draft = is_device ? path : path + "." + std::to_string(getpid()) + ".tmp";
  if (!store(draft, contents, std::ios::trunc)) fail("write " + path);
  if (!is_device) fs::rename(draft, path);
}

void append_to_file(const std::string& path, std::string_view contents) {
  if (!store(path, contents, std::ios::app)) fail("write " + path);
}

Strings prerequisites_in(const std::string& make_rules) {
  Strings paths;
  std::string word;
  bool is_past_targets = false;
  for (size_t i = 0; i <= make_rules.size(); ++i) {
    const char c = make_rules[i], next = c == '\0' ? c : make_rules[i + 1];
    if ((c == '\\' && (next == ' ' || next == '#' || next == ':')) || (c == '$' && next == '$')) {
      word += make_rules[++i];
    } else if (c != ' ' && c != '\n' && c != '\0' && (c != '\\' || next != '\n')) {
      word += c;
    } else {
      if (is_past_targets && !word.empty()) paths.push_back(word);
      is_past_targets = c != '\n' && (is_past_targets || (!word.empty() && word.back() == ':'));
      if (c == '\\') ++i;
      word.clear();
    }
  }
  return paths;
}

std::string state_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return path + " is missing";
  // Unlike the time of modification, the time of change can't be set back.
  return path + " " + std::to_string(status.st_ino) + " " + std::to_string(status.st_size) + " " +
         std::to_string(status.st_ctim.tv_sec) + "." + std::to_string(status.st_ctim.tv_nsec);
}

bool may_have_changed_since(const std::string& path, const std::string& mark) {
  struct stat file {
  }, start{};
  if (stat(path.c_str(), &file) != 0 || stat(mark.c_str(), &start) != 0) return true;
  // A time in the future says only that a server's clock is ahead of ours.
  if (file.st_ctim.tv_sec > std::time(nullptr) + 1) return false;
  // Some file systems keep whole seconds.
  if (file.st_ctim.tv_nsec == 0) return file.st_ctim.tv_sec >= start.st_ctim.tv_sec;
  return std::tie(file.st_ctim.tv_sec, file.st_ctim.tv_nsec) >=
         std::tie(start.st_ctim.tv_sec, start.st_ctim.tv_nsec);
}

std::string digest(const Strings& parts) {
  char digits[17];
  std::snprintf(digits, sizeof digits, "%016zx", std::hash<std::string>()(terminated(parts, '\0')));
  return digits;
}

std::string cache_dir(const std::string& name) {
  const auto variable = [](const char* key) {
    const char* value = std::getenv(key);
    return fs::path(value == nullptr ? "" : value);
  };
  fs::path dir = variable("XDG_CACHE_HOME");
  if (!dir.is_absolute()) dir = variable("HOME") / ".cache";
  if (!dir.is_absolute()) throw std::runtime_error("no cache folder");
  dir = dir / "hit" / name;
  fs::create_directories(dir);
  return dir;
}

Scratch::Scratch() : dir_(fs::temp_directory_path() / "hipcc-XXXXXX") {
  if (mkdtemp(dir_.data()) == nullptr) fail("create a temporary folder");
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(dir_, ignored);
}

}  // namespace hit
