# CMake loads this for enable_language(HIP), and links each HIP target with the target named here.
include("${CMAKE_CURRENT_LIST_DIR}/../hit-cpu/targets.cmake")

if(NOT TARGET hip-lang::device)
  _hit_cpu_import_targets(hip-lang)
  set_property(TARGET hip-lang::device PROPERTY
    INTERFACE_COMPILE_DEFINITIONS "$<$<COMPILE_LANGUAGE:HIP>:__HIP_ROCclr__=1>")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
