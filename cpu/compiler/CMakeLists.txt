# bin/hipcc: the driver, and the lowering of device code.
include(llvm.cmake)
configure_file(toolchain.h.in toolchain.h @ONLY)

set(driver_sources
    choose_gpu.cpp
    command_line.cpp
    compile.cpp
    depfile.cpp
    link.cpp
    main.cpp
    other_runtime.cpp
    system.cpp)
set(lowering_sources
    instrument/addresses.cpp
    instrument/barriers.cpp
    instrument/calls.cpp
    instrument/host_code.cpp
    instrument/kernels.cpp
    instrument/masks.cpp
    instrument/sites.cpp
    instrument/value_states.cpp
    lower/assembly.cpp
    lower/built_for.cpp
    lower/coordinates.cpp
    lower/coroutines.cpp
    lower/counters.cpp
    lower/entries.cpp
    lower/exports.cpp
    lower/host_target.cpp
    lower/ir.cpp
    lower/library.cpp
    lower/lower.cpp
    lower/recursion.cpp
    lower/retarget.cpp
    lower/row_loop.cpp
    lower/shared_atomics.cpp
    lower/shared_memory.cpp
    lower/strided_loops.cpp
    lower/turns.cpp
    lower/unsupported.cpp
    lower/wait_order.cpp
    lower/wait_placement.cpp)
set(gang_sources
    lower/gangs/accesses.cpp
    lower/gangs/control.cpp
    lower/gangs/effects.cpp
    lower/gangs/frames.cpp
    lower/gangs/lanes.cpp
    lower/gangs/leaves.cpp
    lower/gangs/pinned_waits.cpp
    lower/gangs/plan.cpp
    lower/gangs/prepare.cpp
    lower/gangs/private_memory.cpp
    lower/gangs/shapes.cpp
    lower/gangs/steps.cpp
    lower/gangs/values.cpp
    lower/gangs/waits.cpp)
add_executable(hipcc ${driver_sources} ${lowering_sources} ${gang_sources})

# LLVM's headers take seconds to parse, so each part is one translation unit. The time of a
# compilation is spent in LLVM's library, so optimising this code would gain little.
set_target_properties(hipcc PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                                       INSTALL_RPATH_USE_LINK_PATH ON)
set_source_files_properties(${driver_sources} PROPERTIES UNITY_GROUP driver)
set_source_files_properties(${lowering_sources} PROPERTIES UNITY_GROUP lowering)
set_source_files_properties(${gang_sources} PROPERTIES UNITY_GROUP gangs)
target_compile_options(hipcc PRIVATE -O0)
target_include_directories(hipcc PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(hipcc PRIVATE precompile llvm)
install(TARGETS hipcc DESTINATION bin)
