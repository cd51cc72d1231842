find_package(tomlplusplus REQUIRED)

add_library(tapeline_config STATIC config.cpp setting_keys.cpp)
target_link_libraries(tapeline_config
  PUBLIC tapeline_client tapeline_views
  PRIVATE absl::strings fmt::fmt tomlplusplus::tomlplusplus)
if(TAPELINE_BUILD STREQUAL python)
  return()  # the module reads settings, but runs no engine
endif()

find_package(spdlog REQUIRED)

add_library(tapeline_runtime STATIC
  cores.cpp
  engine.cpp
  feeds.cpp
  intake.cpp
  latest_publisher.cpp
  left_feeds.cpp
  log.cpp
  log_segment.cpp
  requests.cpp
  shard.cpp
  shard_storage.cpp
  shard_thread.cpp
  silence_watch.cpp
  storage.cpp
  storage_requests.cpp
  trouble_log.cpp)
target_link_libraries(tapeline_runtime
  PUBLIC tapeline_config tapeline_store absl::function_ref spdlog::spdlog
  PRIVATE absl::strings fmt::fmt)
