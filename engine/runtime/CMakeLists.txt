find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)

add_library(tapeline_runtime STATIC
  config.cpp
  cores.cpp
  engine.cpp
  feeds.cpp
  intake.cpp
  latest_publisher.cpp
  left_feeds.cpp
  log.cpp
  log_segment.cpp
  requests.cpp
  setting_keys.cpp
  shard.cpp
  shard_storage.cpp
  shard_thread.cpp
  silence_watch.cpp
  storage.cpp
  storage_requests.cpp
  trouble_log.cpp)
target_link_libraries(tapeline_runtime
  PUBLIC tapeline_client tapeline_store absl::function_ref spdlog::spdlog
  PRIVATE absl::strings fmt::fmt tomlplusplus::tomlplusplus)
