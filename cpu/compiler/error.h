#pragma once

#include <stdexcept>

namespace hit::compiler {

// Ends the compilation. The message is empty if a tool has already printed its own.
class Error : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

}  // namespace hit::compiler
