add_library(tapeline_harness STATIC
  harness/bench.cpp
  harness/crew.cpp
  harness/echo.cpp
  harness/engine_process.cpp
  harness/hgrm.cpp
  harness/interruption.cpp
  harness/latency.cpp
  harness/load.cpp
  harness/plots.cpp
  harness/reports.cpp
  harness/rig.cpp
  harness/silence.cpp
  harness/throughput.cpp)
target_link_libraries(tapeline_harness PUBLIC tapeline_cli)

find_package(benchmark REQUIRED)

add_executable(tapeline_benchmarks
  suites/column_benchmarks.cpp
  suites/kernel_benchmarks.cpp
  suites/main.cpp
  suites/ring_benchmarks.cpp
  suites/store_benchmarks.cpp
  suites/views_benchmarks.cpp)
target_link_libraries(tapeline_benchmarks
  PRIVATE tapeline_allocator tapeline_columns tapeline_feeders tapeline_runtime benchmark::benchmark)
