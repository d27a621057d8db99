# What build systems expect of a HIP prefix beside hipcc: a clang++, hipconfig and CMake's packages.
include(CMakePackageConfigHelpers)

set(staged "${CMAKE_CURRENT_BINARY_DIR}")
cmake_path(GET HIT_HIP_INCLUDE_DIR PARENT_PATH HIT_ROCM_ROOT)
configure_file(hipconfig.in hipconfig @ONLY)
configure_file(toolchain.cmake.in toolchain.cmake @ONLY)
install(PROGRAMS "${staged}/hipconfig" hipcc_cmake_linker_helper DESTINATION bin)
install(FILES "${staged}/toolchain.cmake" targets.cmake DESTINATION lib/cmake/hit-cpu)

# It lies where ROCm's does, so that bin/ on PATH doesn't hide the system's clang++.
file(CREATE_LINK ../../bin/hipcc "${staged}/clang++" SYMBOLIC)
file(CREATE_LINK "${HIT_LLVM_TOOLS_DIR}/clang-cpp" "${staged}/clang-cpp" SYMBOLIC)
install(FILES "${staged}/clang++" "${staged}/clang-cpp" DESTINATION llvm/bin)

foreach(package IN ITEMS hip hip-lang hiprtc)
  write_basic_package_version_file("${staged}/${package}-config-version.cmake"
    VERSION ${HIT_HIP_VERSION} COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
  install(FILES ${package}-config.cmake "${staged}/${package}-config-version.cmake"
          DESTINATION lib/cmake/${package})
endforeach()
