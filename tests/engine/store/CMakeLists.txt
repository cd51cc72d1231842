tapeline_add_tests(store
  SOURCES candles_test.cpp format_test.cpp positions_test.cpp queries_test.cpp retention_test.cpp rig.cpp
          settings_test.cpp validation_test.cpp
  LIBRARIES tapeline_backtest tapeline_model tapeline_test_engine
  LABELS threads)
target_compile_definitions(store_tests PRIVATE TAPELINE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
