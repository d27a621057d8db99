# For find_package(HIT), with -DHIT_DIR="$(hit --cmake-dir)".
include("${CMAKE_CURRENT_LIST_DIR}/HIT.cmake")
