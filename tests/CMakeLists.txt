find_package(Catch2 REQUIRED)

set(TAPELINE_MARKET_DATA ${PROJECT_SOURCE_DIR}/../shared/data
    CACHE PATH "Public market data for the tests that use it; they are skipped without it")

# What each preset's tests need built.
add_custom_target(tests_tsan)
add_custom_target(tests_asan)
add_custom_target(tests_release)
add_dependencies(tests_release tests_asan tapeline_benchmarks)

# One program, and one CTest entry, for each folder. Those labelled `threads` also run under TSan.
function(tapeline_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES} Catch2::Catch2WithMain)
  target_compile_definitions(${name}_tests PRIVATE TAPELINE_MARKET_DATA="${TAPELINE_MARKET_DATA}")
  # Tests are slow to compile and quick to run.
  target_compile_options(${name}_tests PRIVATE -O1)
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}")
  add_dependencies(tests_asan ${name}_tests)
  if(threads IN_LIST arg_LABELS)
    add_dependencies(tests_tsan ${name}_tests)
  endif()
endfunction()

add_subdirectory(perf/harness)
add_subdirectory(model)
add_subdirectory(ipc)
add_subdirectory(ipc/c)
add_subdirectory(engine/views)
add_subdirectory(engine/store/columns)
add_subdirectory(engine/runtime)
add_subdirectory(engine/store)
add_subdirectory(feeders)
add_subdirectory(tools/backtest)
add_subdirectory(tools/cli)
add_subdirectory(tools/forward)
add_subdirectory(tools/python)
add_subdirectory(recovery)
add_subdirectory(fuzz)
add_subdirectory(perf/peers)
add_subdirectory(packaging)
