// The rules that a record must meet on its own, whatever came before it.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include <tapeline/records.hpp>

#include "ipc/time_units.hpp"

namespace tapeline {

// In rings and blocks an absent price or amount is this one NaN. Every other NaN is bad input.
inline constexpr std::uint64_t absent_bits = 0x7FF8'0000'00AB'5E27;

inline bool is_absent(double value) { return std::bit_cast<std::uint64_t>(value) == absent_bits; }

inline double pack(std::optional<double> value) {
  if (!value) return std::bit_cast<double>(absent_bits);
  return is_absent(*value) ? std::numeric_limits<double>::quiet_NaN() : *value;
}

inline std::optional<double> unpack(double value) {
  return is_absent(value) ? std::nullopt : std::optional(value);
}

// A trade as rings and blocks hold it: its price and amount are packed.
struct PackedTrade {
  std::uint64_t published_ticks = 0;
  std::int64_t time_ns = 0;
  double price = 0;
  double amount = 0;
  bool has_trade_id = false;
  std::uint64_t trade_id = 0;
  std::string_view user_id;
};

inline PackedTrade pack(const Trade& trade) {
  return {.time_ns = trade.time_ns,
          .price = pack(trade.price),
          .amount = pack(trade.amount),
          .has_trade_id = trade.trade_id.has_value(),
          .trade_id = trade.trade_id.value_or(0),
          .user_id = trade.user_id};
}

inline constexpr std::int64_t earliest_time_ns = -98'615 * day_ns;  // 1700-01-01
inline constexpr std::int64_t february_1970_ns = 31 * day_ns;
inline constexpr std::int64_t default_max_future_ns = 5 * minute_ns;

struct TimeLimits {
  std::int64_t latest_ns = 0;  // the wall clock plus max_future
  // Today's time in s, ms or us, read as ns, is in January 1970. A file states its times, so there
  // the month means what it says.
  bool published = false;
};

inline Outcome check_time(std::int64_t time_ns, TimeLimits limits) {
  if (time_ns > limits.latest_ns) return Outcome::time_in_future;
  if (time_ns >= february_1970_ns) [[likely]]
    return Outcome::applied;
  if (time_ns < earliest_time_ns) return Outcome::time_too_old;
  return limits.published && time_ns >= 0 ? Outcome::time_in_january_1970 : Outcome::applied;
}

// Takes a packed price and amount.
inline Outcome check_trade(std::int64_t time_ns, double price, double amount, TimeLimits limits) {
  if (!std::isfinite(price) || !std::isfinite(amount)) [[unlikely]] {
    const auto is_bad = [](double value) { return !std::isfinite(value) && !is_absent(value); };
    if (is_bad(price) || is_bad(amount)) return Outcome::not_finite;
    if (is_absent(price) && is_absent(amount)) return Outcome::no_price_or_amount;
  }
  if (amount < 0) return Outcome::negative_amount;
  return check_time(time_ns, limits);
}

inline Outcome check(const Trade& trade, TimeLimits limits) {
  if (trade.user_id.size() > max_user_id_bytes) return Outcome::user_id_too_long;
  return check_trade(trade.time_ns, pack(trade.price), pack(trade.amount), limits);
}

inline Outcome check(const Bar& bar, TimeLimits limits) {
  for (const double value : {bar.open, bar.high, bar.low, bar.close, bar.volume}) {
    if (!std::isfinite(value)) return Outcome::not_finite;
  }
  if (bar.volume < 0) return Outcome::negative_amount;
  if (bar.length_ns < millisecond_ns || bar.length_ns > 366 * day_ns) return Outcome::bad_bar_length;
  return check_time(bar.time_ns, limits);
}

}  // namespace tapeline
