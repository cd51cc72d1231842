# The vocabulary that every layer shares.
add_library(tapeline_records STATIC clock.cpp records.cpp)
target_include_directories(tapeline_records PUBLIC include)
target_compile_features(tapeline_records PUBLIC cxx_std_20)

# Segments, rings and the client library.
add_library(tapeline_client STATIC
  control.cpp
  cursor.cpp
  engine_link.cpp
  feed_session.cpp
  in_forked_child.cpp
  layout.cpp
  producer.cpp
  segment.cpp
  sole_use.cpp
  source_positions.cpp
  status.cpp
  subscriber.cpp
  topic_readers.cpp)
target_link_libraries(tapeline_client PUBLIC tapeline_records Threads::Threads PRIVATE Boost::headers)
add_library(tapeline::client ALIAS tapeline_client)
