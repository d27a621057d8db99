// The name that this header had before HIP 1.3; it has since become hip_ext.h.
#include <hip/hip_ext.h>
