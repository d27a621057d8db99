# Defines the target `llvm`: the library that the lowering is built on.
#
# That is hipcc's own LLVM where we can link with it. AMD's wheels have no headers for theirs, or
# build it with another C++ library. Any LLVM at least as new reads the same bitcode.
set(HIT_LLVM_CONFIG "" CACHE STRING "The llvm-config to use, if not hipcc's")

# Sets llvm_includes and llvm_libraries, or else llvm_problem.
function(hit_try_llvm config linking)
  macro(ask variable)
    execute_process(COMMAND "${config}" ${ARGN} OUTPUT_VARIABLE ${variable} RESULT_VARIABLE status
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endmacro()
  macro(refuse why)
    set(llvm_problem "${why}" PARENT_SCOPE)
    return()
  endmacro()

  ask(version --version)
  if(NOT status EQUAL 0)
    refuse("${config} can't be run")
  elseif(version VERSION_LESS HIT_CLANG_VERSION)
    refuse("${config} is of LLVM ${version}, which is older than hipcc's clang")
  endif()
  ask(llvm_includes --includedir)
  if(NOT EXISTS "${llvm_includes}/llvm/IR/Module.h")
    refuse("${llvm_includes} lacks LLVM's headers")
  endif()

  if(linking STREQUAL "shared")
    ask(llvm_libraries --link-shared --libfiles)
  else()
    ask(archives --link-static --libfiles demangle irreader linker native object passes)
    string(REPLACE ".a /" ".a;/" llvm_libraries "${archives}")
    ask(system_libraries --link-static --system-libs)
    string(REGEX MATCHALL "[^ ]+" system_libraries "${system_libraries}")
    list(TRANSFORM system_libraries REPLACE "^-l|^/.*/lib|\\.(so|a)$" "")
    foreach(name IN LISTS system_libraries)
      # LLVM's own programs need these, so they are there even if their -dev packages aren't.
      find_library(HIT_SYSTEM_${name} NAMES ${name} lib${name}.so.1 lib${name}.so.6)
      if(HIT_SYSTEM_${name})
        list(APPEND llvm_libraries "${HIT_SYSTEM_${name}}")
      endif()
    endforeach()
  endif()

  # The name of a function that returns a std::string tells one C++ library from another. The
  # passes bring in most of the archives, and so show what those lack.
  set(probe [[
    #include <llvm-c/Transforms/PassBuilder.h>
    #include <llvm/Support/Errno.h>
    int main() { return llvm::sys::StrError(1).empty() && LLVMRunPasses(0, "", 0, 0); }
  ]])
  try_compile(links
    SOURCE_FROM_VAR llvm_probe.cpp probe
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${llvm_includes}"
    LINK_LIBRARIES ${llvm_libraries} Threads::Threads
    OUTPUT_VARIABLE output NO_CACHE)
  if(NOT links)
    message(STATUS "${output}")
    refuse("${CMAKE_CXX_COMPILER} can't link with the LLVM of ${config}")
  endif()
  set(llvm_problem "")
  return(PROPAGATE llvm_includes llvm_libraries llvm_problem)
endfunction()

# Loading the shared library takes five times as long as starting a program with the archives.
macro(hit_try_both_linkings config)
  # Linked statically, the program itself doesn't show which LLVM it has.
  file(WRITE "${PROJECT_BINARY_DIR}/llvm.txt" "${config}\n")
  hit_try_llvm("${config}" static)
  if(llvm_problem)
    hit_try_llvm("${config}" shared)
  endif()
endmacro()

if(HIT_LLVM_CONFIG)
  hit_try_both_linkings("${HIT_LLVM_CONFIG}")
  set(first_problem "${llvm_problem}")
else()
  hit_try_both_linkings("${HIT_LLVM_TOOLS_DIR}/llvm-config")
  set(first_problem "${llvm_problem}")
  math(EXPR last "${HIT_CLANG_VERSION} + 8")
  foreach(version RANGE ${HIT_CLANG_VERSION} ${last})
    list(APPEND other_configs llvm-config-${version})
  endforeach()
  foreach(config IN LISTS other_configs ITEMS llvm-config)
    if(llvm_problem)
      hit_try_both_linkings(${config})
    endif()
  endforeach()
endif()
if(llvm_problem)
  message(FATAL_ERROR "it needs the development files of LLVM ${HIT_CLANG_VERSION} or later, and "
    "${first_problem}. Install llvm-${HIT_CLANG_VERSION}-dev, or rocm-llvm-dev beside AMD's "
    "packages, or set HIT_LLVM_CONFIG to another llvm-config")
endif()

add_library(llvm INTERFACE)
target_include_directories(llvm SYSTEM INTERFACE "${llvm_includes}")
target_compile_options(llvm INTERFACE -fno-rtti)
target_link_options(llvm INTERFACE -no-pie LINKER:--gc-sections,--as-needed)
# Of each inline function, the linker keeps the first copy that it meets. Ours are unoptimised and
# would slow all of LLVM's passes, so the archives also come before our objects.
set(llvm_archives ${llvm_libraries})
list(FILTER llvm_archives INCLUDE REGEX "\\.a$")
target_link_options(llvm INTERFACE LINKER:-u,LLVMRunPasses,-u,LLVMInitializeX86Target
                                   ${llvm_archives})
target_link_libraries(llvm INTERFACE ${llvm_libraries} Threads::Threads)
install(FILES "${PROJECT_BINARY_DIR}/llvm.txt" DESTINATION lib/hit)
