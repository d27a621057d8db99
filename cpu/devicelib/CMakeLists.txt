# One bitcode file with all that a kernel may call: ROCm's libraries, overridden by ours.
foreach(part block exponentials float_atomics floating_point fp8 integer services surface texture
             wave wave_reduce)
  add_custom_command(
    OUTPUT ${part}.bc
    COMMAND "${HIT_CLANG}" --target=amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib -ffreestanding
            -std=c++17 -O2 -fno-exceptions -fno-math-errno -ffp-contract=off -Wall -Wextra
            -Wno-return-type-c-linkage
            "-I${PROJECT_SOURCE_DIR}" -MD -MF ${part}.d -emit-llvm
            -c "${CMAKE_CURRENT_SOURCE_DIR}/${part}.cpp" -o ${part}.bc
    DEPENDS ${part}.cpp
    DEPFILE ${part}.d
    VERBATIM)
  list(APPEND parts ${part}.bc)
endforeach()

# Without --override, llvm-link drops the functions that nothing calls yet. The last file wins.
set(overrides ${HIT_ROCM_BITCODE} ${parts})
list(TRANSFORM overrides PREPEND --override=)
add_custom_command(
  OUTPUT device.bc
  COMMAND "${HIT_LLVM_TOOLS_DIR}/llvm-link" block.bc ${overrides} -o device.bc
  DEPENDS ${parts} ${HIT_ROCM_BITCODE}
  VERBATIM)
add_custom_target(device_library ALL DEPENDS device.bc)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/device.bc" DESTINATION lib/hit)
