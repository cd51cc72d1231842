find_package(Python REQUIRED COMPONENTS Interpreter)

# For the mock cluster, and the helpers of the other forwarders' tests.
set(python_path ${PROJECT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tests/tools/forward)
add_test(NAME kafka COMMAND Python::Interpreter -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(kafka PROPERTIES
  ENVIRONMENT "PYTHONPATH=${python_path};TAPELINE_PROGRAM=$<TARGET_FILE:tapeline>")
add_dependencies(tests_asan tapeline)
