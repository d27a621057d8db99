// Where a plain call of a compiler looks for files, as far as its words and the environment say.
#pragma once

#include <set>

#include "text.h"

namespace hit {

// The folders and names of one call.
struct CompilerSearch {
  explicit CompilerSearch(Strings words);

  // gcc opens a system header by its real path, so only its realpath() shows a link on the way.
  // Returns whether one of the user's folders could hold such a link.
  bool may_pass_through_links() const;

  std::set<std::string> folders = {"/usr/local/include", "/usr/local/lib"};
  std::set<std::string> system_folders;  // Those among them whose headers are system headers.
  std::set<std::string> libraries;
  std::set<std::string> named;  // Most of these are no files.
  bool is_opaque = false;       // Further words or tools come from elsewhere.
};

}  // namespace hit
