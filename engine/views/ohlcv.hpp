// A part of a candle. Parts merge, so trades, bars and late arrivals are all aggregated the same way.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>

#include "engine/views/weighted_sum.hpp"

namespace tapeline::views {

struct Ohlcv {
  std::int64_t close_ns = 0;
  std::uint64_t count = 0;
  double close = 0;
  double high = 0;
  double low = 0;
  WeightedSum prices;  // by volume
  std::int64_t open_ns = 0;
  double open = 0;

  static Ohlcv of_trade(std::int64_t time_ns, double price, double amount) {
    Ohlcv part{.high = price, .low = price, .open_ns = time_ns, .open = price};
    part.add_newest(time_ns, price, amount);
    return part;
  }

  static Ohlcv of_bar(const auto& bar) {
    Ohlcv part = of_trade(bar.time_ns, bar.close, bar.volume);
    part.open = bar.open;
    part.high = bar.high;
    part.low = bar.low;
    return part;
  }

  // An empty part for add_newest(), to be merged into one that ends at that time.
  static Ohlcv following(std::int64_t time_ns) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return {.close_ns = time_ns, .high = -infinity, .low = infinity, .open_ns = INT64_MAX};
  }

  bool empty() const { return count == 0; }

  // For a trade no earlier than any so far.
  void add_newest(std::int64_t time_ns, double price, double amount) {
    close_ns = time_ns;
    close = price;
    high = std::max(high, price);
    low = std::min(low, price);
    prices.add(price, amount);
    ++count;
  }

  // `later` arrived later, which decides ties in time.
  void merge(const Ohlcv& later) {
    if (later.empty()) return;
    if (empty()) {
      *this = later;
      return;
    }
    if (later.open_ns < open_ns) {
      open_ns = later.open_ns;
      open = later.open;
    }
    if (later.close_ns >= close_ns) {
      close_ns = later.close_ns;
      close = later.close;
    }
    high = std::max(high, later.high);
    low = std::min(low, later.low);
    prices.add(later.prices);
    count += later.count;
  }
};

// Names a candle. A series is one interval of one candle view.
struct CandleKey {
  std::int64_t start_ns = 0;
  std::uint32_t asset = 0;
  std::uint32_t series = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparisons that the compiler writes
  friend auto operator<=>(const CandleKey&, const CandleKey&) = default;
};

// Bars and trades are kept apart, since a replaced bar means that the bars are aggregated again.
struct CandleParts {
  CandleKey key;
  Ohlcv bars;
  Ohlcv trades;

  bool empty() const { return bars.empty() && trades.empty(); }
  void clear() { bars.count = trades.count = 0; }
  void merge(const CandleParts& later) {
    bars.merge(later.bars);
    trades.merge(later.trades);
  }
};

}  // namespace tapeline::views
