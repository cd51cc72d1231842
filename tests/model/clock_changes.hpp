#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

#include <absl/time/time.h>

namespace tapeline::testing {

// Takes a time in UTC, such as "2024-11-03 05:30:00".
inline std::int64_t at(const std::string& text) {
  absl::Time time;
  if (!absl::ParseTime("%Y-%m-%d %H:%M:%E*S", text, &time, nullptr)) throw std::invalid_argument(text);
  return absl::ToUnixNanos(time);
}

struct ClockChange {
  const char* zone;
  const char* time;
};

inline constexpr auto clock_changes = std::to_array<ClockChange>({
    {"UTC", "1970-01-01 00:00:00"},                  // none, but times change their sign
    {"UTC", "2024-03-01 00:00:00"},                  // none, but a leap day ends
    {"America/New_York", "2024-03-10 07:00:00"},     // 02:00 to 03:00
    {"America/New_York", "2024-11-03 06:00:00"},     // 02:00 to 01:00
    {"America/New_York", "1966-10-30 06:00:00"},     // before the epoch
    {"America/New_York", "2050-03-13 07:00:00"},     // past the zone's table
    {"America/New_York", "1883-11-18 17:00:00"},     // back by 3m58s
    {"Australia/Lord_Howe", "2024-04-06 15:00:00"},  // 02:00 to 01:30
    {"Australia/Lord_Howe", "2024-10-05 15:30:00"},  // 02:00 to 02:30
    {"America/Havana", "2024-03-10 05:00:00"},       // midnight is skipped
    {"America/Havana", "2020-11-01 05:00:00"},       // midnight comes twice, on a 1st
    {"America/Sao_Paulo", "2018-02-18 02:00:00"},    // midnight to 23:00
    {"America/Sao_Paulo", "2018-11-04 03:00:00"},    // midnight to 01:00
    {"America/St_Johns", "2009-11-01 02:31:00"},     // 00:01 to 23:01 of the month before
    {"Pacific/Apia", "2011-12-30 10:00:00"},         // a whole day is skipped
    {"Pacific/Kwajalein", "1969-09-30 13:00:00"},    // back by 23 hours
    {"America/Juneau", "1867-10-19 00:31:13"},       // back by a whole day
    {"Asia/Kathmandu", "1985-12-31 18:30:00"},       // midnight to 00:15 of a new year
    {"Africa/Monrovia", "1972-01-07 00:44:30"},      // on by 44m30s
});

}  // namespace tapeline::testing
