# The native tools that every build folder uses. They need a C++17 compiler and nothing of HIP.
cmake_minimum_required(VERSION 3.25...4.1)
project(hit_launcher LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra)

# Loading the C++ library would be most of what a launch costs. Not every system has a static one.
include(CheckLinkerFlag)
check_linker_flag(CXX -static can_link_statically)
if(can_link_statically)
  add_link_options(-static)
endif()

add_library(supervision STATIC evidence.cpp patterns.cpp process.cpp step.cpp transcript.cpp)

add_executable(hit-launch launch_main.cpp device_mask.cpp failed_checks.cpp frameworks.cpp
  launch_options.cpp readiness.cpp verdict.cpp)
add_executable(hit-step step_main.cpp dependencies.cpp readiness.cpp schedule.cpp)
target_link_libraries(hit-launch PRIVATE supervision)
target_link_libraries(hit-step PRIVATE supervision)

add_library(line_buffered OBJECT line_buffered.cpp)

install(TARGETS hit-launch hit-step)
install(FILES $<TARGET_OBJECTS:line_buffered> DESTINATION lib RENAME line_buffered.o)
