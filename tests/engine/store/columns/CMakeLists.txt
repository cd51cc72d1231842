tapeline_add_tests(columns
  SOURCES block_columns_test.cpp groups_test.cpp result_columns_test.cpp samples.cpp
  LIBRARIES tapeline_columns tapeline_feeders tapeline_model)
