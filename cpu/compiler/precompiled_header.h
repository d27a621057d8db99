// Parsing HIP's headers is most of the cost of a small test, so the driver precompiles what clang
// would read first anyway: its own HIP wrapper, and the #include lines that open the source. Clang
// then skips exactly those lines, so no source changes its meaning.
#pragma once

#include "compiler/command_line.h"

namespace hit::compiler {

struct PrecompiledHeader {
  Strings flags;       // empty if the source is to be compiled without one
  std::string origin;  // the cache's own file that it was made from, which no depfile should list
};

// `clang` is the command for one side, without input or output.
PrecompiledHeader find_precompiled_header(const Strings& clang, const Command& command,
                                          const Source& source, Scratch& scratch);

}  // namespace hit::compiler
