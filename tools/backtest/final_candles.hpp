// Collects each candle's last state, however late a record comes.
//
// A trade that is too late for the views is merged in here. A bar that late may replace one that the views
// have forgotten, so every bar is also spooled, and such candles are aggregated again from there at the end.
#pragma once

#include <deque>

#include <absl/container/btree_map.h>

#include "engine/views/bar_aggregator.hpp"
#include "tools/backtest/bar_spool.hpp"
#include "tools/backtest/input.hpp"

namespace tapeline::backtest {

class FinalCandles final : public Listener {
 public:
  explicit FinalCandles(const views::Views& views);

  void on_candle(const views::CandleParts& parts, std::uint32_t revision) override;
  void on_stale_trade(const views::CandleKey& key, const views::Ohlcv& trade) override;
  void on_stale_bar(const views::CandleKey& key) override;
  void on_bar(const Bar& applied) override { spool_.add(applied); }

  void finish(absl::FunctionRef<void(const Candle&)> emit);

 private:
  // Most candles have only one of the two.
  struct Entry {
    views::Ohlcv* bars = nullptr;
    views::Ohlcv* trades = nullptr;
  };

  views::Ohlcv& part(views::Ohlcv*& place);
  void aggregate_stale_bars();

  const views::Views* views_;
  absl::btree_map<views::CandleKey, Entry> entries_;
  std::deque<views::Ohlcv> parts_;
  views::BarAggregator stale_;
  BarSpool spool_;
};

}  // namespace tapeline::backtest
