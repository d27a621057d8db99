# The functions that a generated plan (.hit/targets.cmake in the build root) is written in.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

# Runs .hit/steps/<name>.step, after the steps in ARGN. The step reports its own inputs.
function(_hit_step name title)
  set(steps "${CMAKE_BINARY_DIR}/.hit/steps")
  list(TRANSFORM ARGN REPLACE "(.+)" "${steps}/\\1.done" OUTPUT_VARIABLE earlier)
  add_custom_command(
    OUTPUT "${steps}/${name}.done"
    COMMAND .hit/tools/bin/hit-step .hit/steps/${name}
    DEPENDS "${steps}/${name}.step" ${earlier}
    DEPFILE "${steps}/${name}.d"
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    COMMENT "Building ${title}"
    VERBATIM)
endfunction()

function(_hit_target target step)
  add_custom_target(${target} DEPENDS "${CMAKE_BINARY_DIR}/.hit/steps/${step}.done")
endfunction()

# Makes <target> build the targets in ARGN first. The project may have made it already.
function(_hit_group target)
  if(NOT TARGET ${target})
    add_custom_target(${target})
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
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_BINARY_DIR}/.hit/tests.cmake")
endfunction()
