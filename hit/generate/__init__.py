"""From a plan to the files that CMake, CTest and the launcher read."""
