# libamdhip64.so: HIP's host API, for the CPU device.
include(declarations.cmake)

add_library(amdhip64 SHARED
  api.cpp
  entry_points.cpp
  error_names.cpp
  handles.cpp
  other_runtime.cpp
  unsupported.cpp
  unsupported_tools.cpp
  devices/acting_gpu.cpp
  devices/context.cpp
  devices/device.cpp
  devices/device_control.cpp
  devices/device_properties.cpp
  devices/peer.cpp
  graphs/capture.cpp
  graphs/graph.cpp
  graphs/graph_drawing.cpp
  graphs/graph_exec.cpp
  graphs/graph_memory.cpp
  graphs/graph_nodes.cpp
  graphs/kernel_attributes.cpp
  graphs/user_objects.cpp
  memory/allocation.cpp
  memory/copy.cpp
  memory/copy_linear.cpp
  memory/copy_pitched.cpp
  memory/fill.cpp
  memory/ipc.cpp
  memory/managed_memory.cpp
  memory/memory.cpp
  memory/memory_pool.cpp
  memory/pointer_attributes.cpp
  memory/shared_file.cpp
  memory/virtual_memory.cpp
  modules/cooperative_launch.cpp
  modules/function_attributes.cpp
  modules/launch.cpp
  modules/launch_attributes.cpp
  modules/library.cpp
  modules/module.cpp
  modules/registration.cpp
  modules/rtc.cpp
  streams/event.cpp
  streams/per_thread_stream.cpp
  streams/stream.cpp
  streams/stream_control.cpp
  streams/stream_operations.cpp
  textures/array.cpp
  textures/driver_texture.cpp
  textures/mipmap.cpp
  textures/texture.cpp
  textures/texture_reference.cpp)
target_include_directories(amdhip64 PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(amdhip64 PUBLIC hip_headers PRIVATE hit_exec hit_check Threads::Threads ${CMAKE_DL_LIBS})
# As one translation unit it builds in half the time that it takes with a precompiled header.
set_target_properties(amdhip64 PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(unsupported.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Deprecated functions are still ours to implement.
target_compile_options(amdhip64 PRIVATE -Wno-deprecated-declarations -fno-semantic-interposition)
# nodelete: our threads outlive the plugin that loaded us.
target_link_options(amdhip64 PRIVATE -Xlinker "--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  LINKER:-z,nodelete LINKER:-Bsymbolic-functions)

# Programs link with -lamdhip64 but record this name, which ROCm's library doesn't have. So a
# program built for the CPU device loads the CPU device or nothing.
set_target_properties(amdhip64 PROPERTIES
  OUTPUT_NAME amdhip64-cpu
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
install(TARGETS amdhip64 LIBRARY DESTINATION lib)
foreach(name IN ITEMS libamdhip64.so libhiprtc.so)
  file(CREATE_LINK libamdhip64-cpu.so "${CMAKE_CURRENT_BINARY_DIR}/${name}" SYMBOLIC)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}" DESTINATION lib)
endforeach()
