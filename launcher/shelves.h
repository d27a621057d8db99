// The folders of kept builds. A file appears whole or not at all, and may go at any time.
#pragma once

#include "text.h"

namespace hit {

// Puts a text beside the others of this key, and makes room by removing those unused the longest.
void shelve(const std::string& key, const std::string& text);

// The files of this key, the most recently used first.
Strings shelved_under(const std::string& key);

// Throws std::runtime_error if the file is gone or damaged.
std::string take_down(const std::string& file);
void note_use_of(const std::string& file);

}  // namespace hit
