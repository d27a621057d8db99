# Read by CTest: asks a built Catch2 program for its cases, and calls _hit_add_case for each.
# A program that can't list them stays one test, whose verdict then says why.
function(_hit_add_cases program library_folder whole_name prefix suffix)
  execute_process(
    COMMAND env "LD_LIBRARY_PATH=${library_folder}:$ENV{LD_LIBRARY_PATH}" "${program}" --hit-list-cases
    OUTPUT_VARIABLE listing RESULT_VARIABLE status ERROR_QUIET TIMEOUT 60)
  if(NOT status EQUAL 0 OR NOT listing MATCHES "\nhit-case: ")
    _hit_add_case("${whole_name}" "")
    return()
  endif()
  # Not as a list, which would split names at semicolons and join them at brackets.
  while(listing MATCHES "\nhit-case: ([^\n]*)(.*)")
    set(listing "${CMAKE_MATCH_2}")
    _hit_add_case("${prefix}${CMAKE_MATCH_1}${suffix}" "${CMAKE_MATCH_1}")
  endwhile()
endfunction()
