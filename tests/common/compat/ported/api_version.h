#ifndef HIP_API_VERSION_POINTER
// HIP 7 made the result of hipCtxGetApiVersion unsigned.
#include <hip/hip_version.h>
#if HIP_VERSION_MAJOR < 7
#define HIP_API_VERSION_POINTER(pointer) (pointer)
#else
#define HIP_API_VERSION_POINTER(pointer) ((unsigned*)(pointer))
#endif
#endif
