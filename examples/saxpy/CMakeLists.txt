cmake_minimum_required(VERSION 3.25)
project(saxpy LANGUAGES NONE)

find_package(HIT REQUIRED)
include_directories(include)
hit_add_directory_recursive(tests saxpy_tests)
