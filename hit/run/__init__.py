"""Driving CMake and CTest."""
