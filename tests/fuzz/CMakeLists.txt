# Run one as: build/fuzz/bin/NAME_fuzz -max_total_time=60 SCRATCH_DIRECTORY tests/fuzz/seeds/NAME
foreach(name file_reader time_parser)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  target_link_libraries(${name}_fuzz PRIVATE tapeline_files absl::time)
  target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
endforeach()

add_executable(columns_fuzz columns_fuzz.cpp)
target_link_libraries(columns_fuzz PRIVATE tapeline_columns)
target_link_options(columns_fuzz PRIVATE -fsanitize=fuzzer)

add_executable(image_fuzz image_fuzz.cpp)
target_link_libraries(image_fuzz PRIVATE tapeline_views)
target_link_options(image_fuzz PRIVATE -fsanitize=fuzzer)

add_executable(store_fuzz store_fuzz.cpp)
target_compile_definitions(store_fuzz PRIVATE TAPELINE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_link_libraries(store_fuzz PRIVATE tapeline_backtest)
target_link_options(store_fuzz PRIVATE -fsanitize=fuzzer)
