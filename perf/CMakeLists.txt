add_library(tapeline_harness STATIC harness/bench.cpp harness/echo.cpp harness/latency.cpp harness/rig.cpp)
target_link_libraries(tapeline_harness PUBLIC tapeline_cli)
