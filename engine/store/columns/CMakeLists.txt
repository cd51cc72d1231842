find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

add_library(tapeline_columns STATIC
  bit_packing.cpp
  block_columns.cpp
  decimals.cpp
  integers.cpp
  result_columns.cpp
  texts.cpp)
target_include_directories(tapeline_columns SYSTEM PRIVATE ${ZSTD_INCLUDE_DIR})
target_link_libraries(tapeline_columns
  PUBLIC tapeline_records absl::function_ref
  PRIVATE absl::flat_hash_set ${ZSTD_LIBRARY})
