// Which sanitizer this process runs under.
#pragma once

#include <string>

#include "exec/code_object.h"

namespace hit::exec {

// "memory", "race" or nothing: from HIT_CPU_SANITIZE, or else as the program was linked.
const std::string& sanitizer();

// Ends the process with a finding if the kernel was compiled without that sanitizer.
void require_checks(const Kernel& kernel);

}  // namespace hit::exec
