// The per-user cache of precompiled headers. A file's name is a digest of all that it was made
// from, and it appears whole or not at all, so any number of compilers can share the cache.
#pragma once

#include "files.h"

namespace hit {

struct HeaderRecipe {
  Strings clang;  // the driver or `clang -cc1`, with its flags but without input or output
  Strings search_dirs;
  std::string working_dir;  // empty unless it matters
  // Ever longer starts of the source. The first is empty, and so stands for what clang itself puts
  // before a source.
  Strings openings;
  std::string source, source_text;

  // Flags of `clang -cc1`, as `clang` takes them.
  Strings frontend(const Strings& flags) const;
};

struct CachedHeader {
  Strings layers;  // one or two files, of which clang is given the last
  Strings inputs;  // the headers in them
  Strings probed;  // the names that those looked for
  std::string warnings;
  size_t opening = 0;  // its place in the recipe

  // Whether this is one of the cache's own files that it was made from.
  bool has_origin(const std::string& path) const;
};

// Whether this flag of `clang -cc1` is one of the actions that a precompiled header can serve.
bool asks_for_code(const std::string& flag);

// For the longest opening that can be made and is worth making. It has no layers if none is.
CachedHeader find_or_build(const HeaderRecipe& recipe, Scratch& scratch);

}  // namespace hit
