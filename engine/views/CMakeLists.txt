add_library(tapeline_views STATIC
  admission.cpp
  averages.cpp
  calendar.cpp
  candles.cpp
  day_counts.cpp
  histogram.cpp
  kernels.cpp
  last_values.cpp
  outliers.cpp
  quantile_window.cpp
  recent_ids.cpp
  settings.cpp
  views.cpp)
target_link_libraries(tapeline_views
  PUBLIC tapeline_records absl::flat_hash_map absl::time Boost::headers
  PRIVATE fmt::fmt hwy::hwy)
