// Alerts and candles as the tables hold them: with numbers in place of names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tapeline::store {

struct StoredAlert {
  std::uint64_t seq = 0;
  std::int64_t time_ns = 0;
  std::uint32_t asset = 0;
  std::uint32_t view = 0;
  std::uint32_t feed = 0;
  std::uint32_t days = 0;
  std::uint64_t samples = 0;
  double price = 0;  // packed
  double amount = 0;
  double threshold = 0;  // the lower bound of a histogram bucket
  std::optional<std::uint64_t> trade_id;
  std::int64_t published_at_ns = 0;
  std::int64_t detected_at_ns = 0;
  std::string user_id;
};

// One change to a candle. A candle is its changes, applied in order.
struct StoredCandle {
  enum class Change : std::uint8_t {
    trades,             // it is these trades alone
    bars,               // it is these bars alone
    trades_after_bars,  // it also has these trades: the second half of the change before
    late_trade,         // this trade is merged in
    all_bars,           // its bars are now these
    remaining_bars,     // the same, unless it had bars that seem to have been removed from the journal
    stale_bars,         // its bars must be aggregated again; no file holds this one
  };

  std::uint64_t seq = 0;     // 0 unless subscribers were sent it
  std::int64_t time_ns = 0;  // its start
  std::uint32_t asset = 0;
  std::uint32_t series = 0;
  std::uint32_t revision = 0;
  Change change = Change::trades;
  std::uint64_t count = 0;  // of trades or bars
  double open = 0;
  double high = 0;
  double low = 0;
  double close = 0;
  double volume = 0;
  double turnover = 0;  // 0 for bars
  // Of the first and the last trade or bar, from origin_ns().
  std::int64_t open_ns = 0;
  std::int64_t close_ns = 0;

  bool is_of_trades() const {
    return change == Change::trades || change == Change::trades_after_bars || change == Change::late_trade;
  }
  std::int64_t origin_ns() const { return is_of_trades() ? 0 : time_ns; }
};

}  // namespace tapeline::store
