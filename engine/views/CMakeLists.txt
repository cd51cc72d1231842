add_library(tapeline_views STATIC
  admission.cpp
  admission_image.cpp
  asset_image.cpp
  averages.cpp
  averages_image.cpp
  bar_aggregator.cpp
  calendar.cpp
  candles.cpp
  candles_image.cpp
  carry_over.cpp
  day_counts.cpp
  histogram.cpp
  kernels.cpp
  last_values.cpp
  outliers.cpp
  outliers_image.cpp
  quantile_window.cpp
  recent_ids.cpp
  settings.cpp
  views.cpp)
target_link_libraries(tapeline_views
  PUBLIC tapeline_records absl::btree absl::flat_hash_map absl::function_ref absl::time Boost::headers
  PRIVATE fmt::fmt hwy::hwy)
