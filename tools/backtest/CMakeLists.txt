add_library(tapeline_backtest STATIC
  backtest.cpp
  bar_spool.cpp
  final_candles.cpp
  history_input.cpp
  source_input.cpp)
target_link_libraries(tapeline_backtest PUBLIC tapeline_feeders tapeline_store)
