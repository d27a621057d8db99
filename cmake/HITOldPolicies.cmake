# CMake 4 refuses a project that asks for the old behaviour of a policy that it has removed. A
# self-built tree can't be edited, so it gets the new behaviour, which mostly serves.
include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_GREATER_EQUAL 4)
  macro(cmake_policy)
    # A macro may not leave a PUSH open. Each folder and included file has its own scope anyway.
    if(NOT "${ARGV}" MATCHES "^(PUSH|POP|SET;CMP00([0-5][0-9]|6[0-5]);OLD)$")
      _cmake_policy(${ARGV})
    endif()
  endmacro()
endif()
