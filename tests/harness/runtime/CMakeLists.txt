# The tests of the CPU device's runtime, with a copy of it built under a sanitizer. They use the
# host API only, so they need neither LLVM nor hipcc. test_runtime.py builds and runs them.
cmake_minimum_required(VERSION 3.25...4.1)
project(hit_runtime_tests LANGUAGES CXX)

set(HIT_SANITIZER address CACHE STRING "address or thread")
find_path(HIT_HIP_INCLUDE_DIR hip/hip_runtime_api.h REQUIRED)
find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -g1 -fsanitize=${HIT_SANITIZER})
add_link_options(-fsanitize=${HIT_SANITIZER})

add_library(hip_headers INTERFACE)
target_include_directories(hip_headers SYSTEM INTERFACE "${HIT_HIP_INCLUDE_DIR}")
target_compile_definitions(hip_headers INTERFACE __HIP_PLATFORM_AMD__)
add_subdirectory(../../../cpu/exec exec)
add_subdirectory(../../../cpu/runtime runtime)

add_executable(runtime_tests event_test.cpp stream_test.cpp)
if(HIT_SANITIZER STREQUAL "address")
  target_sources(runtime_tests PRIVATE
    capture_test.cpp copy_test.cpp device_test.cpp error_test.cpp graph_test.cpp memory_test.cpp
    graph_resources_test.cpp newer_functions_test.cpp process_test.cpp virtual_memory_test.cpp)
endif()
target_compile_options(runtime_tests PRIVATE -Wno-deprecated-declarations)
target_link_libraries(runtime_tests PRIVATE amdhip64 GTest::gtest_main)
set_target_properties(runtime_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
