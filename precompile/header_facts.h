// What the text of some headers says about precompiling them.
#pragma once

#include "text.h"

namespace hit {

// Clang's, HIP's and the C++ library's: known to precompile well, and too large to search.
bool is_toolchain_header(const std::string& path);

struct HeaderFacts {
  bool are_fit = true;  // precompiled, they mean the same
  Strings probed;       // the names that __has_include asks for
};

HeaderFacts examine(const Strings& headers);

}  // namespace hit
