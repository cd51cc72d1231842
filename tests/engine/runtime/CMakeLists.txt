add_library(tapeline_test_engine STATIC test_engine.cpp)
target_link_libraries(tapeline_test_engine PUBLIC tapeline_runtime)

tapeline_add_tests(runtime
  SOURCES config_test.cpp delivery_test.cpp feeds_test.cpp restart_test.cpp results_test.cpp
  LIBRARIES tapeline_model tapeline_test_engine
  LABELS threads)
tapeline_add_tests(allocation SOURCES allocation_test.cpp LIBRARIES tapeline_test_engine)
