# Naive models of the views, and random markets to try them on. They share the settings' types with the
# product, and none of its logic.
add_library(tapeline_model STATIC
  admission_model.cpp
  average_model.cpp
  candle_model.cpp
  candle_scenario.cpp
  clock_walk.cpp
  market.cpp
  outlier_model.cpp)
target_link_libraries(tapeline_model PUBLIC tapeline_views PRIVATE fmt::fmt)
