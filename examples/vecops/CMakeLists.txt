cmake_minimum_required(VERSION 3.25)
project(vecops LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

# CMake has HIP for NVIDIA's GPUs only from 3.28 on, and these kernels are CUDA as well.
option(VECOPS_CUDA "Build for NVIDIA's GPUs" OFF)
if(VECOPS_CUDA)
  enable_language(CUDA)
  set_source_files_properties(src/vecops.hip PROPERTIES LANGUAGE CUDA)
else()
  enable_language(HIP)
  find_package(hip REQUIRED)
  find_package(GTest)
endif()

add_library(vecops src/vecops.hip)
target_include_directories(vecops PUBLIC include)

enable_testing()
if(GTest_FOUND)
  include(GoogleTest)
  add_executable(vecops_test tests/unit/vecops_test.cpp)
  target_link_libraries(vecops_test PRIVATE vecops hip::host GTest::gtest_main)
  gtest_discover_tests(vecops_test DISCOVERY_TIMEOUT 60)
else()
  message(STATUS "The GoogleTests are left out: they need GoogleTest and HIP's CMake package")
endif()

# All that hit needs.
find_package(HIT REQUIRED)
hit_add_directory_recursive(tests/hit vecops_tests)
hit_link_libraries(vecops_tests vecops)
