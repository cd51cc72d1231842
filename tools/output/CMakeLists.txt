find_package(simdjson REQUIRED)

add_library(tapeline_output STATIC
  console.cpp
  escaping.cpp
  output_thread.cpp
  result_rows.cpp
  row_writer.cpp
  table.cpp
  values.cpp)
target_link_libraries(tapeline_output
  PUBLIC tapeline_records fmt::fmt
  PRIVATE absl::time simdjson::simdjson Threads::Threads)
