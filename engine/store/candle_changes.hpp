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
  if (named.is_of_trades()) named.turnover = part.prices.weighted_values();
  if (!part.empty()) {
    named.open_ns = part.open_ns - named.origin_ns();
    named.close_ns = part.close_ns - named.origin_ns();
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
// earliest first.
inline bool may_be_complete(const StoredCandle& remaining, const views::Ohlcv& had) {
  return had.empty() ||
         (remaining.count >= had.count && remaining.origin_ns() + remaining.open_ns <= had.open_ns &&
          remaining.origin_ns() + remaining.close_ns >= had.close_ns);
}

// Field by field: a whole one built in memory and then copied would stall on its own stores.
inline void read_part(const StoredCandle& change, views::Ohlcv& part) {
  part.close_ns = change.origin_ns() + change.close_ns;
  part.count = change.count;
  part.close = change.close;
  part.high = change.high;
  part.low = change.low;
  part.prices = views::WeightedSum::of_totals(change.volume, change.turnover);
  part.open_ns = change.origin_ns() + change.open_ns;
  part.open = change.open;
}

inline void apply_change(const StoredCandle& change, views::CandleParts& parts) {
  using Change = StoredCandle::Change;
  if (change.change == Change::trades) parts.bars.count = 0;
  if (change.change == Change::bars) parts.trades.count = 0;
  if (change.change == Change::late_trade) {
    views::Ohlcv trade;
    read_part(change, trade);
    parts.trades.merge(trade);
  } else if (change.change != Change::remaining_bars || may_be_complete(change, parts.bars)) {
    read_part(change, change.is_of_trades() ? parts.trades : parts.bars);
  }
}

}  // namespace tapeline::store
