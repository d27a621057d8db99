// The hooks for AMD's own tools. Their headers give them C++ linkage, so each needs its signature.
#include "runtime/api.h"
#include "runtime/unsupported.h"

using hit::runtime::refuse_function;

[[gnu::weak]] void hipInitActivityCallback(void*, void*, void*) { refuse_function(__func__); }

[[gnu::weak]] bool hipEnableActivityCallback(uint32_t, bool) {
  refuse_function(__func__);
  return false;
}

[[gnu::weak]] const char* hipGetCmdName(uint32_t) {
  refuse_function(__func__);
  return nullptr;
}

#if __has_include(<hip/amd_detail/hip_storage.h>)
#include <hip/amd_detail/hip_storage.h>

[[gnu::weak]] hipError_t hipAmdFileRead(hipAmdFileHandle_t, void*, uint64_t, int64_t, uint64_t*,
                                        int32_t*) {
  return static_cast<hipError_t>(refuse_function(__func__));
}

[[gnu::weak]] hipError_t hipAmdFileWrite(hipAmdFileHandle_t, void*, uint64_t, int64_t, uint64_t*,
                                         int32_t*) {
  return static_cast<hipError_t>(refuse_function(__func__));
}
#endif
