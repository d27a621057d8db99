// The per-user cache of precompiled headers. A file's name is a digest of all that it was made
// from, and it appears whole or not at all, so any number of compilers can share the cache.
#pragma once

#include "compiler/system.h"

namespace hit::compiler {

struct HeaderRecipe {
  Strings clang;  // the command, without input or output
  Strings search_dirs;
  Strings forced_includes;
  std::string text;
};

class CachedHeader {
 public:
  explicit CachedHeader(const HeaderRecipe& recipe);

  // The path of the precompiled header. Empty if it can't be made, or isn't yet worth making.
  std::string find_or_build(Scratch& scratch);

  std::string origin() const { return stem_ + ".hip"; }

 private:
  std::string version_stem(const Strings& inputs) const;
  std::string current_version() const;
  bool is_in_demand() const;
  void build(Scratch& scratch) const;

  const HeaderRecipe& recipe_;
  std::string dir_;
  std::string stem_;  // what the names of this recipe's files start with
};

}  // namespace hit::compiler
