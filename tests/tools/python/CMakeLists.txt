find_package(Python REQUIRED COMPONENTS Interpreter)

set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python TAPELINE_PROGRAM=$<TARGET_FILE:tapeline>)
if(TAPELINE_SANITIZE MATCHES address)
  # The interpreter has neither library, and frees little at its exit.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE asan_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment "LD_PRELOAD=${asan_runtime} libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc)
endif()

add_test(NAME python COMMAND Python::Interpreter -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}")
add_dependencies(tests_asan tapeline tapeline_python)
