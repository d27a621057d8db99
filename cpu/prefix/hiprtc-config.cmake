# find_package(hiprtc). The CPU device has hipRTC in its runtime.
include("${CMAKE_CURRENT_LIST_DIR}/../hit-cpu/targets.cmake")

if(NOT TARGET hiprtc::hiprtc)
  _hit_cpu_import_runtime(hiprtc::hiprtc)
endif()
