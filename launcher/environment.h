// Which environment variables bear on a build.
#pragma once

#include "text.h"

namespace hit {

// Each variable's name with a digest of its value, so that no secret lands in a build folder.
std::string environment_text();
// The names that were set, unset or changed since, without those that shells keep changing.
Strings variables_changed_since(const std::string& environment_text);

bool is_read_by_compilers(std::string_view variable);
// Whether the name stands in the text as a word.
bool mentions(std::string_view text, std::string_view variable);

Strings folders_in_path();
// The program that PATH gives for a name, or nothing. PATH matters to a step only through this.
std::string find_command(const std::string& name);

}  // namespace hit
