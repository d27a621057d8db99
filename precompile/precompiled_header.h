// Parsing HIP's headers is most of the cost of a small test, so we precompile what clang would
// read first anyway: its own HIP wrapper, and the #include lines that open the source. Clang then
// skips exactly those lines, so no source changes its meaning.
#pragma once

#include "header_cache.h"

namespace hit {

// Empty if the source is to be compiled without one.
struct PrecompiledHeader : CachedHeader {
  Strings flags;
};

// `clang` compiles HIP for one side and one architecture, and names no input or output. It is the
// driver or `clang -cc1`.
PrecompiledHeader find_precompiled_header(const Strings& clang, const std::string& source,
                                          Scratch& scratch);

}  // namespace hit
