# lib/hit/coverage.o, which --hit-coverage links into each program, library and code object.
add_library(coverage OBJECT save_counts.cpp)
target_compile_options(coverage PRIVATE -fno-exceptions -fno-lto -fno-sanitize=all)
install(FILES $<TARGET_OBJECTS:coverage> DESTINATION lib/hit RENAME coverage.o)
