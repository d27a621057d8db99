# Lists what the installed headers declare, so that the runtime follows HIP's version:
#   functions.inc        HIP_FUNCTION(name) for those that return hipError_t
#   rtc_functions.inc    HIP_FUNCTION(name) for those that return hiprtcResult
#   other_functions.inc  HIP_FUNCTION(name) for those that return text, a number or nothing
#   errors.inc           HIP_ERROR(name)
#   declared.h           HIT_DECLARES_name for every function, type and enumerator
block()
  set(includes "")
  foreach(name IN ITEMS hip_runtime.h hiprtc.h hip_deprecated.h hip_gl_interop.h)
    set(header "${HIT_HIP_INCLUDE_DIR}/hip/${name}")
    if(EXISTS "${header}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
      list(APPEND includes -include "${header}")
    endif()
  endforeach()
  # Read as C, the headers have no templates or overloads.
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" -x c -E -P -D__HIP_PLATFORM_AMD__
            -I "${HIT_HIP_INCLUDE_DIR}" ${includes} /dev/null
    OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)

  function(list_declared file line pattern)
    string(REGEX MATCHALL "${pattern}" names "${text}")
    list(TRANSFORM names REPLACE "${pattern}" "${line}\n")
    list(REMOVE_DUPLICATES names)
    string(JOIN "" lines ${names})
    file(CONFIGURE OUTPUT "${file}" CONTENT "${lines}")
  endfunction()

  set(call "[ \n]+((_*hip|amd_dbgapi)[A-Za-z0-9_]+) *\\(")
  list_declared(functions.inc "HIP_FUNCTION(\\1)" "hipError_t${call}")
  list_declared(rtc_functions.inc "HIP_FUNCTION(\\1)" "hiprtcResult${call}")
  list_declared(other_functions.inc "HIP_FUNCTION(\\2)" "(char\\*|void|int|size_t)${call}")
  list_declared(errors.inc "HIP_ERROR(\\1)" "[ \n](hipSuccess|hipError[A-Za-z]+)[ \n]*=")
  list_declared(declared.h "#define HIT_DECLARES_\\1" "[ \n](hip[A-Za-z0-9_]+)")
endblock()
