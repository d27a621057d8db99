# The functions that a generated plan (.hit/targets.cmake in the build root) is written in.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

# A target that brings <step> up to date. It always runs, since only hit-step can tell what is stale.
# Other targets run the steps in ARGN.
function(_hit_step target title step)
  add_custom_target(${target}
    COMMAND .hit/tools/bin/hit-step ${step} ${ARGN}
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    COMMENT "Checking ${title}"
    VERBATIM)
  set_property(GLOBAL APPEND PROPERTY _HIT_TARGETS ${target})
  if(TARGET hit.replan)
    add_dependencies(${target} hit.replan)
  endif()
endfunction()

# Makes <target> build the targets in ARGN first. The project may have made it already.
function(_hit_group target)
  if(NOT TARGET ${target})
    add_custom_target(${target})
    set_property(GLOBAL APPEND PROPERTY _HIT_TARGETS ${target})
  endif()
  if(ARGN)
    add_dependencies(${target} ${ARGN})
  endif()
endfunction()

function(_hit_watch paths)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${paths}")
endfunction()

function(_hit_load_plan)
  include("${CMAKE_BINARY_DIR}/.hit/targets.cmake")
  set_property(DIRECTORY APPEND PROPERTY ADDITIONAL_CLEAN_FILES .hit/steps/shared)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_BINARY_DIR}/.hit/tests.cmake")
endfunction()
