# The CPU device: a HIP installation prefix whose kernels run on the host's cores.
cmake_minimum_required(VERSION 3.25...4.1)
project(hit_cpu LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
endif()
add_compile_options(-Wall -Wextra)
include_directories("${CMAKE_CURRENT_SOURCE_DIR}")

find_package(Threads REQUIRED)
include(toolchain.cmake)

add_library(hip_headers INTERFACE)
target_include_directories(hip_headers SYSTEM INTERFACE "${HIT_HIP_INCLUDE_DIR}")
target_compile_definitions(hip_headers INTERFACE __HIP_PLATFORM_AMD__)

add_subdirectory(../precompile precompile)
add_subdirectory(compiler)
add_subdirectory(coverage)
add_subdirectory(devicelib)
add_subdirectory(exec)
add_subdirectory(prefix)
add_subdirectory(runtime)

file(CREATE_LINK "${HIT_HIP_INCLUDE_DIR}/hip" "${PROJECT_BINARY_DIR}/hip" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/hip" DESTINATION include)
