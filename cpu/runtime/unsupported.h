#pragma once

namespace hit::runtime {

// Says that the function isn't supported, and returns hipErrorNotSupported as the last error.
int refuse_function(const char* name);
// The same for hipRTC, which has neither such a code nor a last error.
int refuse_rtc_function(const char* name);

}  // namespace hit::runtime
