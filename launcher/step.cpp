#include "step.h"

#include <filesystem>

#include "files.h"

namespace hit {
namespace {

// A folder goes only if it is empty.
void remove_from_root(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!path.empty() && path.is_relative() && *path.begin() != "..") remove(path, ignored);
}

}  // namespace

Step::Step(const std::string& reference) : base(base_of(reference)), title(base) {
  for (const std::string& line : read_lines(description())) {
    const size_t space = line.find(' ');
    const std::string key = line.substr(0, space), value = line.substr(space + 1);
    if (key == "title") title = value;
    if (key == "command") command = value;
    if (key == "folder") folder = value;
    if (key == "output") output = value;
    if (key == "input") inputs.push_back(value);
    if (key == "after") after.push_back(value);
    if (key == "setup") setup.push_back(value);
    if (key == "may-make") possible_outputs.push_back(value);
    if (key == "word") words.push_back(value);
    if (key == "recipe") has_other_recipe = reference != base && reference != base + "@" + value;
  }
}

void Step::make_folders() const {
  std::error_code left_to_the_command;
  std::filesystem::create_directories(folder, left_to_the_command);
  create_directories(std::filesystem::path(output).parent_path(), left_to_the_command);
}

void Step::remove_output() const { remove_from_root(output); }

void Step::undo() const {
  remove_from_root(record());
  remove_from_root(failure_log());
  remove_from_root(start_mark());
  if (std::filesystem::exists(creations())) {
    Strings paths = split(read_file(creations()), '\0');
    std::sort(paths.rbegin(), paths.rend());  // A folder then follows what it holds.
    for (const std::string& path : paths) remove_from_root(path);
    remove_from_root(creations());
  }
  remove_output();
}

}  // namespace hit
