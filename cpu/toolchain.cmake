# Asks hipcc which clang, headers and bitcode it uses, so that the device uses the same.
find_program(HIT_HIPCC hipcc REQUIRED)

set(oldest_llvm 15)
set(newest_tested_llvm 22)
set(newest_tested_hip 7.2)

function(hit_ask variable)
  execute_process(
    COMMAND ${ARGN}
    OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    list(JOIN ARGN " " command)
    message(STATUS "${output}")
    message(FATAL_ERROR "'${command}' failed (${status})")
  endif()
  set(${variable} "${output}" PARENT_SCOPE)
endfunction()

function(hit_extract variable what pattern text)
  if(NOT text MATCHES "${pattern}")
    message(STATUS "${text}")
    message(FATAL_ERROR "${HIT_HIPCC} doesn't show ${what}")
  endif()
  set(${variable} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

set(probe "${PROJECT_BINARY_DIR}/probe.hip")
file(WRITE "${probe}" "#include <hip/hip_common.h>\n")
# A flag such as -ffast-math would pick other bitcode for every later program.
hit_ask(answer "${CMAKE_COMMAND}" -E env --unset=HIPCC_COMPILE_FLAGS_APPEND HIP_PLATFORM=amd
        "${HIT_HIPCC}" --offload-arch=gfx906 --cuda-device-only -v -H -E "${probe}" -o "${probe}.i")
hit_extract(clang "its clang" "\"([^\"\n]+)\" -cc1 " "${answer}")
hit_extract(HIT_CLANG_VERSION "its clang's version" "clang version ([0-9]+)" "${answer}")
hit_extract(HIT_HIP_INCLUDE_DIR "where HIP's headers are"
            "\n\\.+ ([^\n]+)/hip/hip_common\\.h" "${answer}")
string(REGEX MATCH "-std=[a-z+0-9]+" HIT_DEFAULT_STANDARD "${answer}")

# ROCm's device libraries, and the files that set their options, differ from version to version.
set(bitcode_option "-mlink-builtin-bitcode (\"([^\"\n]+)\"|([^ \n]+))")
hit_extract(ignored "where ocml.bc is" "-mlink-builtin-bitcode [^\n]+/ocml\\.bc" "${answer}")
string(REGEX MATCHALL "${bitcode_option}" HIT_ROCM_BITCODE "${answer}")
list(TRANSFORM HIT_ROCM_BITCODE REPLACE "^-mlink-builtin-bitcode |\"" "")

file(REAL_PATH "${HIT_HIP_INCLUDE_DIR}" HIT_HIP_INCLUDE_DIR)
file(STRINGS "${HIT_HIP_INCLUDE_DIR}/hip/hip_version.h" HIT_HIP_VERSION
     REGEX "#define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM HIT_HIP_VERSION REPLACE "[^0-9]" "")
list(JOIN HIT_HIP_VERSION "." HIT_HIP_VERSION)
string(REGEX MATCH "^[0-9]+\\.[0-9]+" hip_release "${HIT_HIP_VERSION}")

if(HIT_CLANG_VERSION LESS oldest_llvm)
  message(FATAL_ERROR
    "${HIT_HIPCC} uses LLVM ${HIT_CLANG_VERSION}, and the CPU device needs ${oldest_llvm} or later")
endif()
# hit shows this file's lines with each run.
set(notes "")
if(hip_release VERSION_GREATER newest_tested_hip OR HIT_CLANG_VERSION GREATER newest_tested_llvm)
  string(CONCAT notes "HIP ${hip_release} with LLVM ${HIT_CLANG_VERSION} is newer than the CPU "
    "device was tested with (HIP ${newest_tested_hip}, LLVM ${newest_tested_llvm})\n")
  message(NOTICE "hit: note: ${notes}")
endif()
file(WRITE "${PROJECT_BINARY_DIR}/notes.txt" "${notes}")
install(FILES "${PROJECT_BINARY_DIR}/notes.txt" DESTINATION lib/hit)

# An unversioned lld or llvm-link on PATH may belong to another LLVM.
file(REAL_PATH "${clang}" clang)
cmake_path(GET clang PARENT_PATH HIT_LLVM_TOOLS_DIR)
set(HIT_CLANG "${HIT_LLVM_TOOLS_DIR}/clang++")

# What a code object links with.
hit_ask(HIT_LIBC "${HIT_CLANG}" -print-file-name=libc.so.6)
hit_ask(HIT_LIBM "${HIT_CLANG}" -print-file-name=libm.so.6)
hit_ask(HIT_LIBGCC "${HIT_CLANG}" --rtlib=libgcc -print-libgcc-file-name)
# Before GCC 13, libgcc can't convert to bfloat16.
hit_ask(HIT_COMPILER_RT "${HIT_CLANG}" --rtlib=compiler-rt -print-libgcc-file-name)
if(NOT EXISTS "${HIT_COMPILER_RT}")
  set(HIT_COMPILER_RT "")
endif()
