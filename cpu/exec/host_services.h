// The functions that device code calls in the executor.
#pragma once

#include "exec/abi.h"

namespace hit::exec {

const abi::Host& host_services();

}  // namespace hit::exec
