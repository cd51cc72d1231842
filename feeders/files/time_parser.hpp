// Turns the text of a time into an instant.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <absl/time/time.h>

#include "feeders/files/time_spellings.hpp"

namespace tapeline::feeders {

// How most of an input's times are written. Small counters leave it unsettled.
enum class TimeStyle : std::uint8_t { unsettled, epochs, dates };

struct TimeRules {
  absl::TimeZone zone;  // of times that state none
  std::string format;   // strptime's; empty for the usual spellings
  DateOrder date_order = DateOrder::unsettled;
  TimeStyle style = TimeStyle::unsettled;
  std::function<std::int64_t(std::int64_t days_since_1970)> start_of_date;
};

enum class TimeFault : std::uint8_t {
  none,
  unreadable,
  unsettled_order,
  stray_number,
  unknown_zone,
  skipped_by_zone,
  repeated_by_zone
};

struct ParsedTime {
  std::int64_t time_ns = 0;  // held at the type's limits, which check() rejects
  TimeFault fault = TimeFault::none;
};

// The order that a date proves, if only one fits.
std::optional<DateOrder> proven_order(std::string_view text);

// Remembers the last date and the zone's current offset, since the next row nearly always shares them.
class TimeParser {
 public:
  explicit TimeParser(const TimeRules& rules);

  ParsedTime parse(std::string_view text);
  void parse_column(std::span<const std::string_view> cells, ParsedTime* times);
  // From two columns. Where the second holds a whole time, that is the answer.
  ParsedTime parse(std::string_view date, std::string_view time);

 private:
  // What comes before and after the clock in 2024-05-13T10:00:01.25+02:00, as words and as values.
  struct DateAndZone {
    std::uint64_t date_head;
    std::uint64_t date_tail;
    std::uint64_t zone;
    std::uint64_t zone_mask;
    std::size_t zone_bytes;
    std::int64_t days;
    std::optional<std::int64_t> utc_offset_ns;

    bool surrounds(std::string_view text) const;
  };

  ParsedTime parse_any(std::string_view text);
  ParsedTime parse_formatted(std::string_view text);
  void remember(std::string_view text, std::int64_t days, std::optional<std::int64_t> utc_offset_ns);
  ParsedTime at(std::int64_t days, std::int64_t clock_ns, const std::optional<std::int64_t>& utc_offset_ns);
  ParsedTime start_of(std::int64_t days) const;
  TimeFault look_up_offset(std::int64_t local_seconds);

  const TimeRules& rules_;
  std::string format_;  // as Abseil needs it
  bool format_has_offset_;
  bool format_has_zone_name_;
  bool format_has_clock_;
  std::string joined_;

  std::optional<DateAndZone> last_;

  // Local times in [begin, end) occur once, at this offset.
  std::int64_t offset_begin_seconds_ = 0;
  std::int64_t offset_end_seconds_ = 0;
  std::int64_t offset_ns_ = 0;
};

}  // namespace tapeline::feeders
