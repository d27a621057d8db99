// The per-user cache of precompiled headers. A file's name is a digest of all that it was made
// from, and it appears whole or not at all, so any number of compilers can share the cache.
#pragma once

#include <optional>

#include "files.h"

namespace hit {

struct HeaderRecipe {
  Strings clang;  // the driver or `clang -cc1`, with its flags but without input or output
  Strings search_dirs;
  std::string working_dir;  // empty unless it matters
  std::string text;

  // Flags of `clang -cc1`, as `clang` takes them.
  Strings frontend(const Strings& flags) const;
};

struct CachedHeader {
  std::string path;
  std::string origin;  // the cache's own file that it was made from
  Strings inputs;      // the headers in it
  std::string warnings;
};

// Whether this flag of `clang -cc1` is one of the actions that a precompiled header can serve.
bool asks_for_code(const std::string& flag);

// Nothing if the header can't be made, or isn't yet worth making.
std::optional<CachedHeader> find_or_build(const HeaderRecipe& recipe, Scratch& scratch);

}  // namespace hit
