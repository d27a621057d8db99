// Sets HIP's two device queries aside, for device_queries_after.h to complete.
#pragma once

#pragma push_macro("hipGetDeviceProperties")  // From HIP 6 on, it selects a version.
#undef hipGetDeviceProperties
#define hipGetDeviceProperties hitGetSurvivingProperties
#define hipDeviceGetAttribute hitGetSurvivingAttribute
