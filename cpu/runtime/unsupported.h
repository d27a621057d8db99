#pragma once

namespace hit::runtime {

// Says that the function isn't supported, and returns hipErrorNotSupported as the last error.
int refuse_function(const char* name);

}  // namespace hit::runtime
