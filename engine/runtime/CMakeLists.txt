find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(CONCURRENTQUEUE_INCLUDE_DIR concurrentqueue.h
          PATH_SUFFIXES concurrentqueue concurrentqueue/moodycamel REQUIRED)

add_library(tapeline_runtime STATIC
  config.cpp
  cores.cpp
  engine.cpp
  feeds.cpp
  intake.cpp
  latest_publisher.cpp
  requests.cpp
  setting_keys.cpp
  shard.cpp
  shard_thread.cpp
  silence_watch.cpp
  trouble_log.cpp)
target_include_directories(tapeline_runtime SYSTEM PUBLIC ${CONCURRENTQUEUE_INCLUDE_DIR})
target_link_libraries(tapeline_runtime
  PUBLIC tapeline_client tapeline_views absl::function_ref spdlog::spdlog
  PRIVATE absl::strings fmt::fmt tomlplusplus::tomlplusplus)
