# Asks hipcc which clang, LLVM, headers and bitcode it uses, so that the device uses the same.
find_program(HIT_HIPCC hipcc REQUIRED)

function(hit_ask variable)
  execute_process(
    COMMAND ${ARGN}
    OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    list(JOIN ARGN " " command)
    message(FATAL_ERROR "'${command}' failed (${status}):\n${output}")
  endif()
  set(${variable} "${output}" PARENT_SCOPE)
endfunction()

function(hit_extract variable what pattern text)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "${HIT_HIPCC} doesn't show ${what}. It printed:\n${text}")
  endif()
  set(${variable} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

set(probe "${PROJECT_BINARY_DIR}/probe.hip")
file(WRITE "${probe}" "#include <hip/hip_common.h>\n")
hit_ask(answer "${CMAKE_COMMAND}" -E env HIP_PLATFORM=amd "${HIT_HIPCC}" --offload-arch=gfx906
        --cuda-device-only -v -H -E "${probe}" -o "${probe}.i")
hit_extract(clang "its clang" "\"([^\"\n]+)\" -cc1 " "${answer}")
hit_extract(HIT_ROCM_BITCODE_DIR "where ocml.bc is"
            "-mlink-builtin-bitcode \"?([^ \"\n]+)/ocml\\.bc" "${answer}")
hit_extract(HIT_HIP_INCLUDE_DIR "where HIP's headers are"
            "\n\\.+ ([^\n]+)/hip/hip_common\\.h" "${answer}")
string(REGEX MATCH "-std=[a-z+0-9]+" HIT_DEFAULT_STANDARD "${answer}")

file(REAL_PATH "${HIT_HIP_INCLUDE_DIR}" HIT_HIP_INCLUDE_DIR)
file(STRINGS "${HIT_HIP_INCLUDE_DIR}/hip/hip_version.h" HIT_HIP_VERSION
     REGEX "#define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM HIT_HIP_VERSION REPLACE "[^0-9]" "")
list(JOIN HIT_HIP_VERSION "." HIT_HIP_VERSION)

# An unversioned lld or llvm-link on PATH may belong to another LLVM.
file(REAL_PATH "${clang}" clang)
cmake_path(GET clang PARENT_PATH HIT_LLVM_TOOLS_DIR)
set(HIT_CLANG "${HIT_LLVM_TOOLS_DIR}/clang++")
hit_ask(HIT_LLVM_VERSION "${HIT_LLVM_TOOLS_DIR}/llvm-config" --version)
hit_ask(HIT_LLVM_INCLUDE_DIR "${HIT_LLVM_TOOLS_DIR}/llvm-config" --includedir)
hit_ask(HIT_LLVM_LIBRARY "${HIT_LLVM_TOOLS_DIR}/llvm-config" --link-shared --libfiles)
string(REGEX MATCH "^[0-9]+" llvm_major "${HIT_LLVM_VERSION}")
if(llvm_major LESS 15 OR llvm_major GREATER 17)
  message(FATAL_ERROR "${HIT_HIPCC} uses LLVM ${HIT_LLVM_VERSION}; the CPU device needs 15 to 17.")
endif()
if(NOT EXISTS "${HIT_LLVM_INCLUDE_DIR}/llvm/IR/Module.h")
  message(FATAL_ERROR "The CPU device needs LLVM's headers: install llvm-${llvm_major}-dev.")
endif()

# What a code object links with.
hit_ask(HIT_LIBC "${HIT_CLANG}" -print-file-name=libc.so.6)
hit_ask(HIT_LIBM "${HIT_CLANG}" -print-file-name=libm.so.6)
hit_ask(HIT_LIBGCC "${HIT_CLANG}" -print-libgcc-file-name)
