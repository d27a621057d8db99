// The name that this header had before HIP 1.3.
#include <hip/hip_runtime_api.h>
