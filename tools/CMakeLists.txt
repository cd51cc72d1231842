add_library(tapeline_cli STATIC
  cli/child_process.cpp
  cli/feed.cpp
  cli/feed_kafka.cpp
  cli/forward.cpp
  cli/notes.cpp
  cli/query.cpp
  cli/run.cpp
  cli/serve.cpp
  cli/status.cpp
  cli/stop_signals.cpp
  cli/watch.cpp)
target_link_libraries(tapeline_cli PUBLIC tapeline_forward tapeline_jobs tapeline_runtime)
target_link_libraries(tapeline_cli PRIVATE tapeline_kafka absl::strings)

# For executables only: a library must not choose its user's allocator. Sanitizers bring their own.
add_library(tapeline_allocator STATIC allocator/heap.cpp)
if(NOT TAPELINE_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_compile_definitions(tapeline_allocator PRIVATE TAPELINE_MIMALLOC)
  target_link_libraries(tapeline_allocator PRIVATE mimalloc)
endif()

# An object, since the linker would take nothing from an archive that only a shared library needs.
add_library(tapeline_highway_timer OBJECT allocator/highway_timer.cpp)
target_link_libraries(tapeline_allocator INTERFACE $<TARGET_OBJECTS:tapeline_highway_timer>)
add_dependencies(tapeline_allocator tapeline_highway_timer)

find_package(CLI11 REQUIRED)

add_executable(tapeline app/demo.cpp app/main.cpp)
target_compile_definitions(tapeline PRIVATE TAPELINE_VERSION="${PROJECT_VERSION}")
target_link_libraries(tapeline PRIVATE tapeline_allocator tapeline_cli tapeline_harness CLI11::CLI11)
# Parsing arguments is slow to compile and takes no time to run.
set_source_files_properties(app/main.cpp PROPERTIES COMPILE_OPTIONS -O1)
