// HIP's header, and then the launch macro that it had until 2018. The planner puts this folder on
// the include path only for sources that call that macro.
#pragma once
#pragma GCC system_header

#include_next <hip/hip_runtime.h>

#ifndef HIT_BOTH_LAUNCH_FORMS

// Old kernels take a hipLaunchParm first, which their launches leave out.
#define hipLaunchKernel(kernel, grid, block, shared_bytes, stream, ...)                    \
  do {                                                                                     \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(hipLaunchParm{}, ##__VA_ARGS__); \
  } while (0)

#else

// A macro would also capture the calls of today's hipLaunchKernel function. An overload doesn't,
// but it needs a kernel template's arguments spelt out.
template <typename... Parameters, typename... Arguments>
void hipLaunchKernel(void (*kernel)(hipLaunchParm, Parameters...), dim3 grid, dim3 block,
                     size_t shared_bytes, hipStream_t stream, Arguments&&... arguments) {
  kernel<<<grid, block, shared_bytes, stream>>>(hipLaunchParm{}, arguments...);
}

#endif
