"""Catch2 trees that their own CMake builds, such as ROCm/hip-tests. They need no blocks."""
