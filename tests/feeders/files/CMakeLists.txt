find_package(LibArchive REQUIRED)

tapeline_add_tests(files
  SOURCES bad_rows_test.cpp compression_test.cpp csv_scanner_test.cpp csv_test.cpp json_test.cpp
          market_data_test.cpp numbers_test.cpp order_test.cpp pipe_test.cpp reading.cpp resume_test.cpp
          time_doubts_test.cpp time_parser_test.cpp
  LIBRARIES tapeline_files absl::flat_hash_map absl::time fmt::fmt hwy::hwy LibArchive::LibArchive
  LABELS threads)
