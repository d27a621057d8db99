// printf in kernels. Clang turns a call into a message: the format, then each argument in turn.
#pragma once

#include <cstdint>

namespace hit::exec {

uint64_t begin_message(uint32_t to_stderr);

// Returns the message, or after its last part the number of characters printed.
uint64_t append_to_message(uint64_t message, uint64_t bits, uint32_t is_last);

}  // namespace hit::exec
