# What the CPU device's packages share.
get_filename_component(_hit_cpu_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

function(_hit_cpu_import_runtime target)
  add_library(${target} SHARED IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION "${_hit_cpu_prefix}/lib/libamdhip64-cpu.so"
    IMPORTED_SONAME libamdhip64-cpu.so
    INTERFACE_INCLUDE_DIRECTORIES "${_hit_cpu_prefix}/include")
endfunction()

# Defines amdhip64, host and device in the namespace.
function(_hit_cpu_import_targets namespace)
  _hit_cpu_import_runtime(${namespace}::amdhip64)
  add_library(${namespace}::host INTERFACE IMPORTED)
  set_target_properties(${namespace}::host PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_LINK_LIBRARIES ${namespace}::amdhip64)
  add_library(${namespace}::device INTERFACE IMPORTED)
  set_target_properties(${namespace}::device PROPERTIES INTERFACE_LINK_LIBRARIES ${namespace}::host)
endfunction()
