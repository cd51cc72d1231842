add_subdirectory(columns)

find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(CONCURRENTQUEUE_INCLUDE_DIR concurrentqueue.h
          PATH_SUFFIXES concurrentqueue concurrentqueue/moodycamel REQUIRED)

add_library(tapeline_store STATIC
  directory.cpp
  expiry.cpp
  frame_file.cpp
  holdings.cpp
  journal.cpp
  keeper.cpp
  ledger.cpp
  manifest.cpp
  query/candle_plan.cpp
  query/candles.cpp
  query/events.cpp
  query/stored_data.cpp
  query/windows.cpp
  rebuild.cpp
  recorder.cpp
  recovery.cpp
  replay.cpp
  schema.cpp
  segment_file.cpp
  shard_store.cpp
  snapshot.cpp
  stale_bars.cpp
  table_file.cpp)
target_include_directories(tapeline_store SYSTEM PUBLIC ${CONCURRENTQUEUE_INCLUDE_DIR})
target_link_libraries(tapeline_store
  PUBLIC tapeline_views absl::function_ref
  PRIVATE tapeline_columns absl::cleanup absl::flat_hash_set fmt::fmt hwy::hwy_contrib ${XXHASH_LIBRARY})
