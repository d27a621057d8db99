#include "step.h"

#include <filesystem>

#include "files.h"

namespace hit {
namespace {

// A folder goes only if it is empty. Returns whether one has stayed for that.
bool remove_from_root(const std::filesystem::path& path) {
  std::error_code error;
  if (!path.empty() && path.is_relative() && *path.begin() != "..") remove(path, error);
  return error == std::errc::directory_not_empty;
}

bool is_used_by_another_step(const std::string& folder, const Step& step) {
  const std::string prefix = folder + "/";
  const auto is_inside = [&](const std::string& path) { return starts_with(path + "/", {prefix}); };
  for (std::filesystem::path file :
       std::filesystem::directory_iterator(std::filesystem::path(step.base).parent_path())) {
    if (file.extension() != ".step" || file == step.description()) continue;
    const Step other(file.replace_extension());
    Strings paths = other.created_paths();
    append(paths, {other.folder, other.output});
    if (std::any_of(paths.begin(), paths.end(), is_inside)) return true;
  }
  return false;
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
    if (key == "kept-as") kept_as = value;
    if (key == "checkout") checkout = value;
    if (key == "slow-to-trace") is_slow_to_trace = true;
    if (key == "recipe") has_other_recipe = reference != base && reference != base + "@" + value;
  }
}

void Step::make_folders() const {
  std::error_code left_to_the_command;
  std::filesystem::create_directories(folder, left_to_the_command);
  create_directories(std::filesystem::path(output).parent_path(), left_to_the_command);
}

void Step::remove_output() const { remove_from_root(output); }

Strings Step::created_paths() const try {
  // A static program's first exception takes milliseconds.
  return std::filesystem::exists(creations()) ? split(read_file(creations()), '\0') : Strings{};
} catch (const std::runtime_error&) {
  return {};  // It is being undone.
}

void Step::undo() const {
  remove_from_root(record());
  remove_from_root(failure_log());
  remove_from_root(record_of_failure());
  remove_from_root(start_mark());
  Strings paths = created_paths();
  std::sort(paths.rbegin(), paths.rend());  // A folder then follows what it holds.
  for (const std::string& path : paths) {
    // Tests may have written into it, and `cp -r` or `mkdir` would act differently if it stayed.
    if (remove_from_root(path) && !is_used_by_another_step(path, *this)) {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
  }
  remove_from_root(creations());
  remove_output();
}

}  // namespace hit
