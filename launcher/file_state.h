// What a path holds, and the quick way to tell that this hasn't changed.
#pragma once

#include "text.h"

namespace hit {

// What stat() says of a path. It can change while the content stays the same.
struct Stamp {
  std::string text;
  // Whether any later edit must change the text. Within a tick of the clock, one need not.
  bool is_conclusive = true;
  // Only for a tool that is too large to read at each step: its size and date, which a second
  // installation of it shares.
  std::string outline = {};
  bool is_real_folder = false;
};

inline constexpr std::string_view kAbsent = "-";  // Both the stamp and the content of nothing.

// `of_entries` makes a folder's stamp change when it gains or loses an entry.
Stamp stamp_of(const std::string& path, bool of_entries = false);
bool is_absent(const std::string& path);
// A digest of a file's bytes, a folder's real place, and a link's text with what it leads to.
std::string content_of(const std::string& path);
// Sorted.
Strings entries_of(const std::string& folder);

// Drops the build root from a path inside it, so that a copy of the folder checks its own files.
std::string from_root(std::string path);
inline bool is_in_root(const std::string& path) { return path[0] != '/'; }
// C, C++ or HIP, by its suffix.
bool is_source_code(const std::string& path);
// A folder, or a file that is no part of a program, whose change is no reason to refuse a test.
bool is_incidental(const std::string& path, const Stamp& stamp);
// Whether a path belongs to the machine, and so may rightly differ on another.
bool is_of_the_system(std::string_view path);

}  // namespace hit
