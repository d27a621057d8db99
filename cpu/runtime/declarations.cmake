# Lists what the installed hip_runtime_api.h declares, so that the runtime follows HIP's version:
#   functions.inc        HIP_FUNCTION(name) for those that return hipError_t
#   other_functions.inc  HIP_FUNCTION(name) for those that return text or nothing
#   errors.inc           HIP_ERROR(name)
block()
  set(header "${HIT_HIP_INCLUDE_DIR}/hip/hip_runtime_api.h")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  # Read as C, the header has no templates or overloads.
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" -x c -E -P -D__HIP_PLATFORM_AMD__
            -I "${HIT_HIP_INCLUDE_DIR}" "${header}"
    OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)

  function(list_declared file macro pattern)
    string(REGEX MATCHALL "${pattern}" names "${text}")
    list(TRANSFORM names REPLACE "${pattern}" "${macro}(\\2)\n")
    list(REMOVE_DUPLICATES names)
    string(JOIN "" lines ${names})
    file(CONFIGURE OUTPUT "${file}" CONTENT "${lines}")
  endfunction()

  list_declared(functions.inc HIP_FUNCTION "(hipError_t)[ \n]+(hip[A-Za-z0-9_]+) *\\(")
  list_declared(other_functions.inc HIP_FUNCTION "(char\\*|void)[ \n]+(_*hip[A-Za-z0-9_]+) *\\(")
  list_declared(errors.inc HIP_ERROR "([ \n])(hipSuccess|hipError[A-Za-z]+)[ \n]*=")
endblock()
