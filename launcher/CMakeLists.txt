# The native tools that every build folder uses. They need a C++17 compiler and nothing of HIP.
cmake_minimum_required(VERSION 3.25...4.1)
project(hit_launcher LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# These tools spend their time in system calls, and -O1 compiles a third faster than -O2.
add_compile_options(-Wall -Wextra -O1)

# Loading the C++ library would be most of what a launch costs. Not every system has a static one.
include(CheckLinkerFlag)
check_linker_flag(CXX -static can_link_statically)
if(can_link_statically)
  add_link_options(-static)
endif()

# Most of a file's compile time goes to the C++ library's headers, and every cold start waits for it.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 4)
include_directories(../precompile)

add_library(supervision STATIC
  environment.cpp file_state.cpp readiness.cpp record.cpp schedule.cpp step.cpp
  ../precompile/files.cpp evidence.cpp findings.cpp patterns.cpp process.cpp transcript.cpp)

add_executable(hit-launch launch_main.cpp device_mask.cpp failed_checks.cpp frameworks.cpp
  catch2.cpp googletest.cpp launch_options.cpp verdict.cpp expected_stdout.cpp)
add_executable(hit-step step_main.cpp ../precompile/header_facts.cpp attempts.cpp
  compiler_search.cpp header_log.cpp recorder.cpp tracer.cpp kept_builds.cpp portable_facts.cpp
  shelves.cpp handover.cpp)
target_link_libraries(hit-launch PRIVATE supervision)
target_link_libraries(hit-step PRIVATE supervision)

add_library(line_buffered OBJECT line_buffered.cpp)
set_target_properties(line_buffered PROPERTIES UNITY_BUILD OFF)
add_library(hit_googletest_main STATIC googletest_main.cpp)

install(TARGETS hit-launch hit-step)
install(TARGETS hit_googletest_main DESTINATION lib)
install(FILES $<TARGET_OBJECTS:line_buffered> DESTINATION lib RENAME line_buffered.o)
