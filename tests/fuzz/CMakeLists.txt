# Run one as: build/fuzz/bin/NAME_fuzz -max_total_time=60 SCRATCH_DIRECTORY tests/fuzz/seeds/NAME
function(tapeline_add_fuzzer name)
  if(TAPELINE_FUZZ)
    add_executable(${name}_fuzz ${name}_fuzz.cpp)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    # It is not built, but clang-tidy needs its flags.
    add_library(${name}_fuzz OBJECT EXCLUDE_FROM_ALL ${name}_fuzz.cpp)
  endif()
  target_link_libraries(${name}_fuzz PRIVATE ${ARGN})
endfunction()

tapeline_add_fuzzer(columns tapeline_columns)
tapeline_add_fuzzer(file_reader tapeline_files absl::time)
tapeline_add_fuzzer(image tapeline_views)
tapeline_add_fuzzer(store tapeline_backtest)
target_compile_definitions(store_fuzz PRIVATE TAPELINE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
tapeline_add_fuzzer(time_parser tapeline_files absl::time)
