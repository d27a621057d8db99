# Read by CTest: calls _hit_add_case for each line of the launcher's listing of a program's cases.
# A program that can't list them stays one test, whose verdict then says why.
function(_hit_add_cases listing whole_name prefix suffix)
  if(listing STREQUAL "")
    _hit_add_case("${whole_name}" "" "")
  endif()
  # Not as a list, which would split names at semicolons and join them at brackets.
  while(listing MATCHES "^([^\t\n]*)\t?([^\n]*)\n(.*)")
    set(listing "${CMAKE_MATCH_3}")
    string(REPLACE ";" "\\;" labels "${CMAKE_MATCH_2}")
    string(REPLACE "\t" ";" labels "${labels}")
    _hit_add_case("${prefix}${CMAKE_MATCH_1}${suffix}" "${CMAKE_MATCH_1}" "${labels}")
  endwhile()
endfunction()
