# Precompiled headers for HIP sources. Needs a C++17 compiler, and nothing of HIP or LLVM.
cmake_minimum_required(VERSION 3.25...4.1)
project(hit_precompile LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# Every cold start waits for this build. Unoptimised, checking a header's inputs takes 10 ms.
set(CMAKE_UNITY_BUILD ON)
add_compile_options(-Wall -Wextra -O1)

add_library(precompile STATIC
  files.cpp header_cache.cpp header_facts.cpp header_state.cpp leading_includes.cpp
  precompiled_header.cpp programs.cpp)
target_include_directories(precompile PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")

# The CPU device takes only the library.
if(PROJECT_IS_TOP_LEVEL)
  add_executable(hit-hipcc amd/clang_command.cpp amd/jobs.cpp amd/main.cpp)
  target_link_libraries(hit-hipcc PRIVATE precompile)
  install(TARGETS hit-hipcc)
endif()
