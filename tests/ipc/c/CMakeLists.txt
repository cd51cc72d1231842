enable_language(C)

add_library(tapeline_c99_caller STATIC c99_caller.c)
target_link_libraries(tapeline_c99_caller PRIVATE tapeline_client)
set_target_properties(tapeline_c99_caller PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(tapeline_c99_caller PRIVATE -pedantic-errors -Werror=strict-prototypes)

tapeline_add_tests(client
  SOURCES c_api_test.cpp guards_test.cpp
  LIBRARIES tapeline_c99_caller tapeline_test_engine
  LABELS threads)
tapeline_add_tests(fork SOURCES fork_test.cpp LIBRARIES tapeline_test_engine)
