find_package(Python REQUIRED COMPONENTS Interpreter)

add_test(NAME forward COMMAND Python::Interpreter -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(forward PROPERTIES ENVIRONMENT TAPELINE_PROGRAM=$<TARGET_FILE:tapeline>)
add_dependencies(tests_asan tapeline)
