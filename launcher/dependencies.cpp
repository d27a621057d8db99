#include "dependencies.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>

#include "step.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

// Names an anonymous file from any working folder, and without the space that gcc can't take.
std::string path_of(int descriptor) {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor);
}

void add_prerequisites(const std::string& make_rules, std::set<std::string>& paths) {
  std::string word;
  for (size_t i = 0; i < make_rules.size(); ++i) {
    const char c = make_rules[i], next = make_rules[i + 1];
    if ((c == '\\' && (next == ' ' || next == '#' || next == ':')) || (c == '$' && next == '$')) {
      word += make_rules[++i];
    } else if (c != ' ' && c != '\n') {
      word += c;
    } else {
      if (!word.empty() && word != "\\" && word.back() != ':') paths.insert(word);
      word.clear();
    }
  }
}

// clang writes each path as the inside of a C string.
std::string unescaped(const std::string& line) {
  std::string path;
  for (size_t i = 0; i < line.size(); ++i) path += line[line[i] == '\\' ? ++i : i];
  return path;
}

bool is_plain(const std::string& path) {
  return std::all_of(path.begin(), path.end(), [](unsigned char c) {
    return std::isalnum(c) || std::strchr("/._+-", c) != nullptr;
  });
}

}  // namespace

HeaderRecorder::HeaderRecorder()
    : gcc_rules_(memfd_create("gcc", MFD_CLOEXEC)),
      clang_list_(memfd_create("clang", MFD_CLOEXEC)) {
  unsetenv("DEPENDENCIES_OUTPUT");  // It would take precedence.
  setenv("SUNPRO_DEPENDENCIES", path_of(gcc_rules_).c_str(), 1);
  setenv("CC_PRINT_HEADERS", "1", 1);
  setenv("CC_PRINT_HEADERS_FILE", path_of(clang_list_).c_str(), 1);
}

HeaderRecorder::~HeaderRecorder() {
  close(gcc_rules_);
  close(clang_list_);
}

std::set<std::string> HeaderRecorder::headers() const {
  std::set<std::string> paths;
  add_prerequisites(read_file(path_of(gcc_rules_)), paths);
  for (const std::string& line : read_lines(path_of(clang_list_))) paths.insert(unescaped(line));
  return paths;
}

void write_depfile(const fs::path& depfile, const fs::path& target,
                   const std::set<std::string>& inputs) {
  // Make, Ninja and CMake each escape differently, so an awkward path is named through a link.
  const fs::path links = depfile.string() + ".links";
  remove_all(links);
  std::string rule = target.string() + ":";
  size_t link_count = 0;
  for (const std::string& input : inputs) {
    // CMake would fold "link/.." as text, and so name another file.
    std::string name =
        input.find("..") == std::string::npos ? input : fs::canonical(input).string();
    if (!is_plain(name)) {
      create_directories(links);
      name = links / std::to_string(link_count++);
      create_symlink(fs::absolute(input), name);
    }
    rule += " \\\n " + name;
  }
  write_file(depfile, rule + "\n");
}

}  // namespace hit
