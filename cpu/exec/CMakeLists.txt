# Loads code objects and runs their kernels. The runtime links it.
set(Boost_USE_STATIC_LIBS ON)
add_subdirectory(../check check)
find_package(Boost CONFIG REQUIRED COMPONENTS context)

add_library(
  hit_exec STATIC
  block_barriers.cpp
  block_run.cpp
  code_object.cpp
  crash_handler.cpp
  debugger.cpp
  device_heap.cpp
  device_printf.cpp
  exchange.cpp
  fiber.cpp
  gang.cpp
  grid.cpp
  grid_state.cpp
  host_services.cpp
  pages.cpp
  report.cpp
  wording.cpp
  worker.cpp)
# As one translation unit it builds several times sooner, and the switch of fibers is inlined.
set_target_properties(hit_exec PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                          CXX_VISIBILITY_PRESET hidden)
target_compile_options(hit_exec PRIVATE -O2)
target_include_directories(hit_exec PUBLIC ..)
target_link_libraries(hit_exec PRIVATE hit_check Boost::context Threads::Threads ${CMAKE_DL_LIBS})
