find_package(simdjson REQUIRED)

add_library(tapeline_test_commands STATIC process.cpp rows.cpp)
target_compile_definitions(tapeline_test_commands PRIVATE TAPELINE_PROGRAM="$<TARGET_FILE:tapeline>")
target_compile_options(tapeline_test_commands PRIVATE -O1)
target_link_libraries(tapeline_test_commands PUBLIC tapeline_cli PRIVATE absl::strings absl::time simdjson::simdjson)
add_dependencies(tapeline_test_commands tapeline)

# The program over files, and the program with an engine running.
tapeline_add_tests(run
  SOURCES output_test.cpp reference_test.cpp run_candles_test.cpp run_windows_test.cpp values_test.cpp
  LIBRARIES tapeline_test_commands absl::time)
tapeline_add_tests(query SOURCES query_test.cpp LIBRARIES tapeline_model tapeline_test_commands)
tapeline_add_tests(processes
  SOURCES bench_test.cpp faults_test.cpp live_test.cpp resume_test.cpp scribble_test.cpp serve_test.cpp
  LIBRARIES tapeline_model tapeline_test_commands)
