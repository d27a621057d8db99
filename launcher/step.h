// One build step, as hit/generate/steps.py describes it, and the files that record how it went.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hit {

struct Step {
  // Reads `<base>.step`: lines of a key, a space and a value. Paths are absolute or start at the
  // build root, which is the working folder.
  explicit Step(const std::string& base);

  std::filesystem::path description() const { return base + ".step"; }
  // Exists only after a success, and lists every file that the step read.
  std::filesystem::path stamp() const { return base + ".done"; }
  // Exists only after a failure, and holds a line with the reason, then the command's output.
  std::filesystem::path failure_log() const { return base + ".failed"; }
  std::filesystem::path depfile() const { return base + ".d"; }

  // Leaves alone an output that lies outside the build root, such as /dev/null.
  void remove_output() const;

  std::string base;
  std::string title;
  std::string command;
  std::string output;
  std::vector<std::string> inputs;
  std::vector<std::string> after;  // The bases of the steps whose results it uses.
};

std::string read_file(const std::filesystem::path& path);
std::vector<std::string> read_lines(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& text);

}  // namespace hit
