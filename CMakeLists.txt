cmake_minimum_required(VERSION 3.25...4.1)
project(hit LANGUAGES NONE)

include(cmake/HIT.cmake)

if(PROJECT_IS_TOP_LEVEL)
  hit_add_directory_recursive(${HIP_CTEST_CONFIG_DEFAULT} tests/src directed_tests)
endif()
