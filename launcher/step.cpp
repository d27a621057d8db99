#include "step.h"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace hit {

Step::Step(const std::string& base) : base(base) {
  for (const std::string& line : read_lines(description())) {
    const size_t space = line.find(' ');
    const std::string key = line.substr(0, space), value = line.substr(space + 1);
    if (key == "title") title = value;
    if (key == "command") command = value;
    if (key == "output") output = value;
    if (key == "input") inputs.push_back(value);
    if (key == "after") after.push_back(value);
  }
  if (command.empty()) {
    throw std::runtime_error(description().string() + " is missing; configure the build again");
  }
}

void Step::remove_output() const {
  const std::filesystem::path path(output);
  std::error_code ignored;
  if (!path.empty() && path.is_relative() && *path.begin() != "..") remove(path, ignored);
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::vector<std::string> read_lines(const std::filesystem::path& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

void write_file(const std::filesystem::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) throw std::runtime_error("cannot write " + path.string());
}

}  // namespace hit
