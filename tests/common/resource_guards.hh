// Where ROCm/hip-tests looks for LinearAllocGuard and StreamGuard.
#pragma once

#include "hip_test_common.hh"
