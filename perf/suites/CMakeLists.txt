find_package(benchmark REQUIRED)

add_executable(tapeline_benchmarks
  client_benchmarks.cpp
  column_benchmarks.cpp
  kernel_benchmarks.cpp
  main.cpp
  ring_benchmarks.cpp
  store_benchmarks.cpp
  views_benchmarks.cpp)
target_link_libraries(tapeline_benchmarks
  PRIVATE tapeline_allocator tapeline_columns tapeline_feeders tapeline_runtime benchmark::benchmark)
