// The code object that module.cpp loads.

/* HIT_START
 * BUILD_CMD: count.code %hc --genco %S/%s -o %T/count.code
 * HIT_END
 */

#include <hip/hip_runtime.h>

extern "C" __global__ void count(unsigned* value) { ++*value; }
