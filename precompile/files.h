// Files, and the per-user cache. All of these throw std::runtime_error.
#pragma once

#include "text.h"

namespace hit {

std::string read_file(const std::string& path);
// None if the file is missing.
Strings read_lines(const std::string& path);
// A reader sees all of the new contents or none.
void write_file(const std::string& path, std::string_view contents);
void append_to_file(const std::string& path, std::string_view contents);

// The files that the rules of a depfile depend on.
Strings prerequisites_in(const std::string& make_rules);

// Changes whenever the file does.
std::string state_of(const std::string& path);
// Since the file `mark` was written.
bool may_have_changed_since(const std::string& path, const std::string& mark);
// Sixteen hexadecimal digits.
std::string digest(const Strings& parts);
// Creates the folder of this name in hit's cache.
std::string cache_dir(const std::string& name);

// A temporary folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& dir() const { return dir_; }
  // A new name on each call.
  std::string file(const std::string& name) {
    return dir_ + "/" + std::to_string(count_++) + "-" + name;
  }

 private:
  std::string dir_;
  int count_ = 0;
};

}  // namespace hit
