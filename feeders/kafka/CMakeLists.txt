option(TAPELINE_KAFKA "Read from and forward to Kafka, if librdkafka's header is found" ON)

# Its users include its other headers only where TAPELINE_HAS_KAFKA is defined.
add_library(tapeline_kafka STATIC options.cpp)
target_link_libraries(tapeline_kafka PUBLIC tapeline_client tapeline_files tapeline_secrets fmt::fmt
  PRIVATE absl::strings)

set(TAPELINE_HAS_KAFKA OFF PARENT_SCOPE)
if(NOT TAPELINE_KAFKA)
  return()
endif()
find_path(RDKAFKA_INCLUDE_DIR librdkafka/rdkafka.h)
if(NOT RDKAFKA_INCLUDE_DIR)
  message(WARNING "Building without Kafka: install librdkafka-dev, or set TAPELINE_KAFKA=OFF to say so")
  return()
endif()

set(TAPELINE_HAS_KAFKA ON PARENT_SCOPE)
find_package(simdjson REQUIRED)
target_sources(tapeline_kafka PRIVATE
  client.cpp consumer.cpp message_parser.cpp misfits.cpp partition_feed.cpp properties.cpp rejects_file.cpp
  topic_feed.cpp)
target_compile_definitions(tapeline_kafka PUBLIC TAPELINE_HAS_KAFKA)
target_include_directories(tapeline_kafka SYSTEM PUBLIC ${RDKAFKA_INCLUDE_DIR})
target_link_libraries(tapeline_kafka
  PUBLIC absl::flat_hash_map absl::time tapeline_temporary_file ${CMAKE_DL_LIBS} PRIVATE simdjson::simdjson)
