cmake_minimum_required(VERSION 3.25...4.1)
project(hit LANGUAGES NONE)

include(cmake/HIT.cmake)

if(PROJECT_IS_TOP_LEVEL)
  hit_add_directory_recursive(${HIP_CTEST_CONFIG_DEFAULT} tests/src directed_tests)
  hit_add_directory_recursive(${HIP_CTEST_CONFIG_PERFORMANCE} tests/performance performance_tests)

  # GPU hosts often lack Catch2, and the rest of the suite doesn't need it.
  find_path(catch2_headers NAMES catch2/catch_all.hpp catch2/catch.hpp NO_CACHE
    PATHS ENV CPATH ENV CPLUS_INCLUDE_PATH)
  if(NOT catch2_headers)
    message(WARNING "Catch2 is not installed, so tests/src/catch2 is left out")
    list(APPEND HIT_LEAVE_OUT tests/src/catch2)
  endif()
endif()
