# Engines with storage that crash, in real processes.
tapeline_add_tests(recovery
  SOURCES clients_test.cpp crash_test.cpp files_test.cpp forks.cpp rich_input.cpp site.cpp
  LIBRARIES tapeline_model tapeline_test_commands)
