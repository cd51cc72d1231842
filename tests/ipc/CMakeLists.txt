tapeline_add_tests(ipc
  SOURCES broadcast_ring_test.cpp format_test.cpp input_ring_test.cpp segment_test.cpp
  LIBRARIES tapeline_client
  LABELS threads)
