#include "file_state.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>

#include "files.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

constexpr off_t kLargeSystemFileBytes = 256 << 10, kLargeToolBytes = 16 << 20;
constexpr double kFineTick = 0.05, kCoarseTick = 2;  // In seconds, with room to spare.

double age_of(const timespec& time) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return static_cast<double>(now.tv_sec - time.tv_sec) + (now.tv_nsec - time.tv_nsec) * 1e-9;
}

std::string number_for(std::initializer_list<long long> fields) {
  const auto* bytes = reinterpret_cast<const char*>(fields.begin());
  return std::to_string(std::hash<std::string_view>()({bytes, fields.size() * sizeof(long long)}));
}

void add_to(Stamp& stamp, const struct stat& status, bool is_installed) {
  // Where times are whole seconds, the time of change may be only a copy of the other, as in sshfs.
  const double age = age_of(status.st_ctim);
  const bool is_coarse = status.st_ctim.tv_nsec == 0;
  stamp.is_conclusive &= is_coarse ? is_installed && age > kCoarseTick : age > kFineTick;
  stamp.text +=
      number_for({static_cast<long long>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                  status.st_ctim.tv_nsec, status.st_mtim.tv_sec, status.st_mtim.tv_nsec});
}

std::string digest_of_bytes(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  static char chunk[1 << 16];
  size_t hash = 0;
  ssize_t size = 0;
  while ((size = read(file, chunk, sizeof chunk)) > 0) {
    hash = hash * 1099511628211 + std::hash<std::string_view>()({chunk, static_cast<size_t>(size)});
  }
  close(file);
  return size < 0 ? "unreadable" : std::to_string(hash);
}

std::string own_cache() try { return cache_dir(""); } catch (const std::runtime_error&) {
  return "/usr/";  // A node may have no home to write to.
}

}  // namespace

Stamp stamp_of(const std::string& path, bool of_entries) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return {std::string(kAbsent)};
  const bool is_installed = is_of_the_system(path);
  Stamp stamp{"", true, "", S_ISDIR(status.st_mode)};
  if (S_ISLNK(status.st_mode)) {
    add_to(stamp, status, is_installed);
    if (stat(path.c_str(), &status) != 0) return stamp;
  }
  if (!S_ISREG(status.st_mode) && !of_entries) {
    stamp.text += std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
    return stamp;
  }
  const bool is_tool = !is_in_root(path) && ((status.st_mode & S_IXUSR) || contains(path, {".so"}));
  if (S_ISREG(status.st_mode) && (is_installed || is_tool) &&
      status.st_size > (is_installed ? kLargeSystemFileBytes : kLargeToolBytes)) {
    stamp.outline = "~" + number_for({status.st_size, status.st_mtim.tv_sec});
  }
  add_to(stamp, status, is_installed || !stamp.outline.empty());
  return stamp;
}

bool is_absent(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) != 0;
}

std::string content_of(const std::string& path) {
  std::error_code ignored;
  const std::string link = fs::read_symlink(path, ignored);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return link.empty() ? std::string(kAbsent) : digest({link});
  // What is read through an open folder is recorded by its real path.
  if (S_ISDIR(status.st_mode)) return digest({link, from_root(fs::canonical(path, ignored))});
  if (!S_ISREG(status.st_mode)) return digest({link, "special"});
  return digest({link, (status.st_mode & S_IXUSR) ? "program" : "file", digest_of_bytes(path)});
}

Strings entries_of(const std::string& folder) {
  Strings names;
  // std::filesystem would take each entry's whole path apart.
  if (DIR* const listing = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(listing)) {
      if (!is_one_of(entry->d_name, {".", ".."})) names.emplace_back(entry->d_name);
    }
    closedir(listing);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string from_root(std::string path) {
  static const std::string root = fs::current_path() / "";
  while (path.size() > 1 && path.back() == '/') path.pop_back();
  if (starts_with(path + "/", {root})) path.erase(0, path.find_first_not_of('/', root.size()));
  while (starts_with(path, {"./"})) path.erase(0, path.find_first_not_of('/', 1));
  return path.empty() ? "." : path;
}

bool is_source_code(const std::string& path) {
  return is_one_of(fs::path(path).extension().native(),
                   {".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".h", ".hh", ".hpp", ".hxx", ".cuh",
                    ".inc", ".inl"});
}

bool is_incidental(const std::string& path, const Stamp& stamp) {
  return stamp.is_real_folder || starts_with(path, {"/etc/", ".hit/tools"});
}

bool is_of_the_system(std::string_view path) {
  static const std::string cache = own_cache();
  if (starts_with(path, {"/usr/src/", "/usr/local/src/"})) return false;
  return is_one_of(path, {"/usr", "/etc", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64"}) ||
         starts_with(path, {"/usr/", "/etc/", "/bin/", "/sbin/", "/lib/", "/lib32/", "/lib64/",
                            "/var/run/", "/var/lib/sss/", "/opt/rocm", "/opt/amdgpu", "/opt/cuda",
                            "/opt/nvidia/", "/opt/cray/", "/opt/rh/", cache});
}

}  // namespace hit
