add_library(tapeline_backtest STATIC backtest/backtest.cpp backtest/bar_spool.cpp backtest/final_candles.cpp)
target_link_libraries(tapeline_backtest PUBLIC tapeline_feeders tapeline_views absl::btree absl::function_ref)
