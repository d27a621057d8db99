// A weak definition of every function in HIP's headers. The linker keeps it only where the runtime
// has no real one. This file can't include those headers, whose signatures differ from these.
#include "runtime/unsupported.h"

#define HIP_FUNCTION(name) \
  extern "C" [[gnu::weak]] int name() { return hit::runtime::refuse_function(#name); }
#include "functions.inc"
#undef HIP_FUNCTION

#define HIP_FUNCTION(name) \
  extern "C" [[gnu::weak]] int name() { return hit::runtime::refuse_rtc_function(#name); }
#include "rtc_functions.inc"
#undef HIP_FUNCTION

#define HIP_FUNCTION(name)                      \
  extern "C" [[gnu::weak]] const char* name() { \
    hit::runtime::refuse_function(#name);       \
    return nullptr;                             \
  }
#include "other_functions.inc"
