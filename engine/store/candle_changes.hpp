// Between the parts of a candle and the changes that a table holds.
#pragma once

#include "engine/store/stored_results.hpp"
#include "engine/views/ohlcv.hpp"

namespace tapeline::store {

// `named` says which candle it is of.
inline StoredCandle change_of(StoredCandle named, StoredCandle::Change change, const views::Ohlcv& part) {
  named.change = change;
  named.count = part.count;
  named.open = part.open;
  named.high = part.high;
  named.low = part.low;
  named.close = part.close;
  named.volume = part.prices.weight();
  if (named.is_of_trades()) {
    named.turnover = part.prices.weighted_values();
    named.open_ns = part.open_ns;
    named.close_ns = part.close_ns;
  }
  return named;
}

// Calls visit() with the one or two changes that make a candle these parts, which are not both empty.
template <class Visit>
void for_each_change(const StoredCandle& named, const views::CandleParts& parts, Visit visit) {
  using Change = StoredCandle::Change;
  if (!parts.bars.empty()) visit(change_of(named, Change::bars, parts.bars));
  if (!parts.trades.empty())
    visit(change_of(named, parts.bars.empty() ? Change::trades : Change::trades_after_bars, parts.trades));
}

// Whether the bars that the journal still has can stand for those that a candle had. `retain` removes the
// earliest first, so late bars that merely make up the number do not open as the candle did.
inline bool may_be_complete(const views::Ohlcv& remaining, const views::Ohlcv& had) {
  return had.empty() || (remaining.count >= had.count && remaining.open == had.open);
}

inline void apply_change(const StoredCandle& change, views::CandleParts& parts) {
  using Change = StoredCandle::Change;
  // Bars come before any trade of their candle, and their times matter for nothing else.
  const bool of_trades = change.is_of_trades();
  const views::Ohlcv part{.close_ns = of_trades ? change.close_ns : change.time_ns,
                          .count = change.count,
                          .close = change.close,
                          .high = change.high,
                          .low = change.low,
                          .prices = views::WeightedSum::of_totals(change.volume, change.turnover),
                          .open_ns = of_trades ? change.open_ns : change.time_ns,
                          .open = change.open};
  if (change.change == Change::trades) parts.bars.count = 0;
  if (change.change == Change::bars) parts.trades.count = 0;
  if (change.change == Change::late_trade) {
    parts.trades.merge(part);
  } else if (of_trades) {
    parts.trades = part;
  } else if (change.change != Change::remaining_bars || may_be_complete(part, parts.bars)) {
    parts.bars = part;
  }
}

}  // namespace tapeline::store
