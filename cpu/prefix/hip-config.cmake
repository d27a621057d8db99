# find_package(hip), with the targets and variables of AMD's package.
include("${CMAKE_CURRENT_LIST_DIR}/../hit-cpu/targets.cmake")

if(NOT TARGET hip::host)
  _hit_cpu_import_targets(hip)
  set_property(TARGET hip::device PROPERTY
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x hip>")
  if(${CMAKE_FIND_PACKAGE_NAME}_VERSION_MAJOR LESS 6)
    set_property(TARGET hip::host APPEND PROPERTY
      INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_HCC__=1)
  endif()
  # After AMD's runtime, gcc's linker would drop ours as unneeded, and nothing would report the mix.
  set_property(TARGET hip::amdhip64 PROPERTY INTERFACE_LINK_OPTIONS
    -Wl,--push-state,--no-as-needed "${_hit_cpu_prefix}/lib/libamdhip64-cpu.so" -Wl,--pop-state)
endif()

# AMD's package does this too, and projects count on it.
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  find_package(Threads QUIET)
endif()

set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
set(HIP_CXX_COMPILER "${CMAKE_CXX_COMPILER}")
set(HIP_CLANG_ROOT "${_hit_cpu_prefix}/llvm")
if(NOT DEFINED ROCM_PATH)
  set(ROCM_PATH "${_hit_cpu_prefix}")
endif()
set(HIP_PACKAGE_PREFIX_DIR "${_hit_cpu_prefix}")
foreach(_hit_name IN ITEMS hip HIP)
  set(${_hit_name}_INCLUDE_DIR "${_hit_cpu_prefix}/include")
  set(${_hit_name}_INCLUDE_DIRS "${_hit_cpu_prefix}/include")
  set(${_hit_name}_LIB_INSTALL_DIR "${_hit_cpu_prefix}/lib")
  set(${_hit_name}_BIN_INSTALL_DIR "${_hit_cpu_prefix}/bin")
  set(${_hit_name}_HIPCC_EXECUTABLE "${_hit_cpu_prefix}/bin/hipcc")
  set(${_hit_name}_HIPCONFIG_EXECUTABLE "${_hit_cpu_prefix}/bin/hipconfig")
  set(${_hit_name}_LIBRARY hip::host hip::device)
  set(${_hit_name}_LIBRARIES hip::host hip::device)
endforeach()
