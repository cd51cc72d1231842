# Only the headers: the library is loaded when it is first used.
find_package(CURL 7.87 REQUIRED)

add_library(tapeline_forward STATIC
  backoff.cpp
  cursor_file.cpp
  epochs.cpp
  forwarder.cpp
  keyed_rows.cpp
  secrets.cpp)
target_link_libraries(tapeline_forward
  PUBLIC tapeline_client tapeline_output tapeline_secrets
  PRIVATE absl::cleanup absl::random_random absl::strings ${CMAKE_DL_LIBS})

# The kinds of destination.
target_sources(tapeline_forward PRIVATE clickhouse_errors.cpp endpoint.cpp http.cpp http_client.cpp url.cpp)
target_sources(tapeline_forward PRIVATE digest.cpp pagerduty.cpp slack.cpp)
target_include_directories(tapeline_forward PRIVATE ${CURL_INCLUDE_DIRS})

target_sources(tapeline_forward PRIVATE kafka.cpp)
target_link_libraries(tapeline_forward PRIVATE tapeline_kafka)
