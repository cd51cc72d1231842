// The ways in which dates and times are written. Nothing here knows of time zones.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tapeline::feeders {

// Of a date with the year last, such as 01/02/2024.
enum class DateOrder : std::uint8_t { unsettled, day_first, month_first };

// Wide enough for any year, so that range is judged in one place.
__extension__ using WideNanoseconds = __int128;

// Takes a date off the front of the text, and returns its days since 1970. With the order unsettled, no
// date that needs one is read.
std::optional<std::int64_t> consume_date(std::string_view& text, DateOrder order);

struct Clock {
  std::int64_t since_midnight_ns = 0;
  std::optional<std::int64_t> utc_offset_ns;
};

// 09:30, 9:30:15.25 PM, 093015 and the like, then perhaps Z, UTC or an offset.
std::optional<Clock> parse_clock(std::string_view text);

// Seconds, ms, us or ns since 1970, told apart by size. A fraction is exact down to 1 ns.
std::optional<WideNanoseconds> parse_epoch(std::string_view text);

// Fewer than nine digits of seconds: a counter, or a placeholder such as 0, more often than a time.
constexpr bool is_small_epoch(WideNanoseconds time_ns) {
  constexpr std::int64_t march_1973_ns = 100'000'000'000'000'000;
  return time_ns > -march_1973_ns && time_ns < march_1973_ns;
}

// The unit of an epoch time. Each takes over in 1973, when the one before it has reached the year 5138.
constexpr std::int64_t epoch_unit_ns(std::uint64_t value) {
  if (value < 100'000'000'000) return 1'000'000'000;
  if (value < 100'000'000'000'000) return 1'000'000;
  return value < 100'000'000'000'000'000 ? 1'000 : 1;
}

}  // namespace tapeline::feeders
