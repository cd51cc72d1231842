tapeline_add_tests(columns
  SOURCES block_columns_test.cpp format_test.cpp groups_test.cpp result_columns_test.cpp samples.cpp
  LIBRARIES tapeline_columns tapeline_feeders tapeline_model)
target_compile_definitions(columns_tests PRIVATE TAPELINE_OLD_FRAMES="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/columns")
