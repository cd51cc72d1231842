find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG)

Python_add_library(tapeline_python MODULE WITH_SOABI
  native/arrow_texts.cpp
  native/assets_ahead.cpp
  native/column_source.cpp
  native/columns.cpp
  native/interpreter.cpp
  native/jobs.cpp
  native/module.cpp
  native/numpy_texts.cpp
  native/producer.cpp
  native/subscriber.cpp
  native/text_column.cpp
  native/text_times.cpp)
target_compile_definitions(tapeline_python PRIVATE TAPELINE_VERSION="${PROJECT_VERSION}")
target_link_libraries(tapeline_python PRIVATE tapeline_jobs absl::cleanup absl::inlined_vector pybind11::headers)
# It exports nothing but its entry point, so that it cannot clash with another module's libraries.
target_link_options(tapeline_python PRIVATE LINKER:--exclude-libs,ALL)

# The build tree holds a package that can be imported.
set(package ${PROJECT_BINARY_DIR}/python/tapeline)
set_target_properties(tapeline_python PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${package} OUTPUT_NAME _native)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tapeline tapeline/*.py)
foreach(source IN LISTS sources)
  configure_file(tapeline/${source} ${package}/${source} COPYONLY)
endforeach()
