add_library(tapeline_harness STATIC
  bench.cpp
  crew.cpp
  echo.cpp
  engine_process.cpp
  hgrm.cpp
  interruption.cpp
  latency.cpp
  load.cpp
  plots.cpp
  reports.cpp
  rig.cpp
  silence.cpp
  throughput.cpp)
target_link_libraries(tapeline_harness PUBLIC tapeline_cli)
