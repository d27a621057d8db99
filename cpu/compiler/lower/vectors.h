// The vector instructions that kernels may use.
#pragma once

#include <string>

namespace hit::compiler {

// Each is a level rather than one processor, so that a program runs on a cluster's other nodes too.
enum class Vectors { kSse2, kAvx2, kAvx512 };

// Reads the value of --hit-vectors. Throws Error.
Vectors parse_vectors(const std::string& name);

}  // namespace hit::compiler
