// Collects each candle's last state, however late a record comes.
//
// A trade that is too late for the views is merged in here. A bar that late may replace one that the views
// have forgotten, so every bar is also spooled, and such candles are aggregated again from there at the end.
#pragma once

#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "engine/views/bar_aggregator.hpp"
#include "tools/backtest/bar_spool.hpp"
#include "tools/backtest/input.hpp"
#include "tools/backtest/large_array.hpp"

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
  static constexpr std::uint32_t no_part = 0;

  struct Entry {
    views::CandleKey key;
    // In `parts_`. Most candles have only one of the two.
    std::uint32_t bars = no_part;
    std::uint32_t trades = no_part;
  };

  Entry& entry_for(const views::CandleKey& key);
  views::Ohlcv& part(std::uint32_t& index);
  void aggregate_stale_bars();
  void sort_entries();

  const views::Views* views_;
  LargeArray<Entry> entries_;
  LargeArray<views::Ohlcv> parts_;              // the first stays empty
  std::vector<std::int64_t> newest_starts_ns_;  // by asset and series
  // Of the first entries. It catches up only when a candle comes again or out of order, which may be never.
  absl::flat_hash_map<std::tuple<std::int64_t, std::uint32_t, std::uint32_t>, std::size_t> indexes_;
  views::BarAggregator stale_;
  BarSpool spool_;
};

}  // namespace tapeline::backtest
