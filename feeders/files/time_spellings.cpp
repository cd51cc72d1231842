#include "feeders/files/time_spellings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <span>
#include <string>

#include <absl/strings/ascii.h>

#include "feeders/files/digits.hpp"
#include "feeders/files/text.hpp"
#include "ipc/time_units.hpp"

namespace tapeline::feeders {
namespace {

constexpr std::array<std::string_view, 12> month_names{"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> weekday_names{"monday", "tuesday",  "wednesday", "thursday",
                                                        "friday", "saturday", "sunday"};

bool same_letters(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {}, [](char byte) { return absl::ascii_tolower(byte); });
}

// Each operation takes its part off the front of the text, or fails and takes nothing.
struct Cursor {
  std::string_view rest;

  bool skip(char byte) { return consume_prefix(rest, {&byte, 1}); }

  bool skip_any(std::string_view bytes) {
    return std::ranges::any_of(bytes, [&](char byte) { return skip(byte); });
  }

  void skip_all(std::string_view bytes) {
    while (skip_any(bytes) || consume_prefix(rest, no_break_space) ||
           consume_prefix(rest, narrow_no_break_space)) {
    }
  }

  bool skip_word(std::string_view lower_case) {
    if (!same_letters(rest.substr(0, lower_case.size()), lower_case)) return false;
    rest.remove_prefix(lower_case.size());
    return true;
  }

  std::size_t digits_ahead() const { return std::ranges::find_if_not(rest, is_digit) - rest.begin(); }

  std::string_view digits() {
    const std::string_view run = rest.substr(0, digits_ahead());
    rest.remove_prefix(run.size());
    return run;
  }

  // As many digits as there are, within these bounds.
  std::optional<int> number(std::size_t fewest, std::size_t most) {
    int value = 0;
    std::size_t count = 0;
    for (; count < most && count < rest.size() && is_digit(rest[count]); ++count) {
      value = 10 * value + (rest[count] - '0');
    }
    if (count < fewest) return std::nullopt;
    rest.remove_prefix(count);
    return value;
  }

  // Its place in the list, from 1. Three letters are enough.
  std::optional<int> name(std::span<const std::string_view> names) {
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, absl::ascii_isalpha));
    for (std::size_t index = 0; word.size() >= 3 && index < names.size(); ++index) {
      if (!same_letters(word, names[index].substr(0, word.size()))) continue;
      rest.remove_prefix(word.size());
      return static_cast<int>(index) + 1;
    }
    return std::nullopt;
  }
};

using Part = std::optional<int>;

std::optional<std::int64_t> days_since_1970(Part year, Part month, Part day) {
  if (!year || !month || !day) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(*year), std::chrono::month(*month),
                                         std::chrono::day(*day)};
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

constexpr std::string_view date_marks = "-/.";
constexpr std::string_view marks_around_names = "-/., ";

// 2024-05-13, 2024.5.13, 2024-May-13 or 20240513.
std::optional<std::int64_t> read_year_first(Cursor& cursor) {
  const Part year = cursor.number(4, 4);
  if (!cursor.skip_any(date_marks)) {
    const Part month = cursor.number(2, 2);
    return days_since_1970(year, month, cursor.number(2, 2));
  }
  const Part month = cursor.digits_ahead() != 0 ? cursor.number(1, 2) : cursor.name(month_names);
  if (!cursor.skip_any(date_marks) || cursor.digits_ahead() > 2) return std::nullopt;
  return days_since_1970(year, month, cursor.number(1, 2));
}

// Two digits are read as strptime reads them.
Part read_year_after_name(Cursor& cursor) {
  cursor.skip_all(marks_around_names);
  if (cursor.digits_ahead() == 4) return cursor.number(4, 4);
  if (cursor.digits_ahead() != 2) return std::nullopt;
  const int year = cursor.number(2, 2).value_or(0);
  if (cursor.rest.starts_with(':')) return std::nullopt;  // an hour: the date has no year
  return year + (year < 69 ? 2000 : 1900);
}

// 13 May 2024, 13-May-24, 13.05.2024 or 5/13/2024. In 13/05/24 the year could be at either end.
std::optional<std::int64_t> read_year_last(Cursor& cursor, DateOrder order) {
  const Part first = cursor.number(1, 2);
  Cursor named = cursor;
  named.skip_all(marks_around_names);
  if (const Part month = named.name(month_names)) {
    cursor = named;
    return days_since_1970(read_year_after_name(cursor), month, first);
  }
  if (order == DateOrder::unsettled || !cursor.skip_any(date_marks)) return std::nullopt;
  const Part second = cursor.number(1, 2);
  if (!cursor.skip_any(date_marks) || cursor.digits_ahead() != 4) return std::nullopt;
  const Part year = cursor.number(4, 4);
  return order == DateOrder::day_first ? days_since_1970(year, second, first)
                                       : days_since_1970(year, first, second);
}

// May 13, 2024.
std::optional<std::int64_t> read_month_name_first(Cursor& cursor) {
  const Part month = cursor.name(month_names);
  cursor.skip_all(marks_around_names);
  if (cursor.digits_ahead() > 2) return std::nullopt;
  const Part day = cursor.number(1, 2);
  return days_since_1970(read_year_after_name(cursor), month, day);
}

// Rounds down.
std::int64_t fraction_ns(std::string_view digits, std::int64_t unit_ns) {
  std::int64_t billionths = 0;
  digits = digits.substr(0, 9);
  for (const char digit : digits) billionths = 10 * billionths + (digit - '0');
  return billionths * powers_of_ten[9 - digits.size()] * unit_ns / second_ns;
}

// Z, UTC, +02, -05:00, +0530, GMT+2 or +0000 UTC.
std::optional<std::int64_t> read_utc_offset_ns(Cursor& cursor) {
  const auto skip_utc = [&] {
    const bool found = cursor.skip_word("z") || cursor.skip_word("utc") || cursor.skip_word("gmt");
    cursor.skip_all(" ");
    return found;
  };
  if (skip_utc() && cursor.rest.empty()) return 0;
  const bool behind = cursor.rest.starts_with('-');
  if (!cursor.skip_any("+-")) return std::nullopt;
  const Part hours = cursor.number(1, 2);
  const Part minutes = cursor.skip(':') || cursor.digits_ahead() != 0 ? cursor.number(2, 2) : 0;
  if (!hours || !minutes || *hours > 23 || *minutes > 59) return std::nullopt;
  const std::int64_t offset_ns = *hours * hour_ns + *minutes * minute_ns;
  cursor.skip_all(" ");
  if (offset_ns == 0) skip_utc();
  return behind ? -offset_ns : offset_ns;
}

std::optional<std::int64_t> read_since_midnight_ns(Cursor& cursor) {
  // Without colons, a spreadsheet drops the leading zero of 093015.
  const std::size_t run = cursor.digits_ahead();
  const bool compact = run > 2;
  Part hour = cursor.number(1, run == 5 ? 1 : 2);
  if (!compact && !cursor.skip(':')) return std::nullopt;
  const Part minute = cursor.number(2, 2);
  const bool has_seconds = compact ? run > 4 : cursor.skip(':');
  const Part second = has_seconds ? cursor.number(2, 2) : 0;
  if (!hour || !minute || !second || *minute > 59 || *second > 60) return std::nullopt;

  std::int64_t within_hour_ns = *minute * minute_ns + *second * second_ns;
  if (has_seconds && cursor.skip_any(".,")) within_hour_ns += fraction_ns(cursor.digits(), second_ns);
  cursor.skip_all(" ");
  if (const bool afternoon = cursor.skip_word("pm"); afternoon || cursor.skip_word("am")) {
    if (*hour < 1 || *hour > 12) return std::nullopt;
    hour = *hour % 12 + (afternoon ? 12 : 0);
    cursor.skip_all(" ");
  }
  if (*hour > (within_hour_ns == 0 ? 24 : 23)) return std::nullopt;
  return *hour * hour_ns + within_hour_ns;
}

std::optional<WideNanoseconds> epoch_ns(std::string_view whole, std::string_view fraction) {
  std::uint64_t value = 0;
  if (std::from_chars(whole.data(), whole.data() + whole.size(), value).ec != std::errc())
    return std::nullopt;
  const std::int64_t unit_ns = epoch_unit_ns(value);
  return WideNanoseconds{value} * unit_ns + fraction_ns(fraction, unit_ns);
}

// A spreadsheet shows 1696982287492 as 1.69698E+12, and saves just that. Ten digits reach the seconds.
std::optional<WideNanoseconds> scaled_epoch_ns(std::string digits, std::size_t whole_digits) {
  if (digits.size() < 10) return std::nullopt;
  digits.resize(std::max(digits.size(), whole_digits), '0');
  const std::string_view text = digits;
  return epoch_ns(text.substr(0, whole_digits), text.substr(whole_digits));
}

}  // namespace

std::optional<std::int64_t> consume_date(std::string_view& text, DateOrder order) {
  Cursor cursor{text};
  if (cursor.name(weekday_names)) cursor.skip_all(", ");
  std::optional<std::int64_t> days;
  switch (cursor.digits_ahead()) {
    case 0:
      days = read_month_name_first(cursor);
      break;
    case 1:
    case 2:
      days = read_year_last(cursor, order);
      break;
    case 4:
    case 8:
    case 12:
    case 14:
      days = read_year_first(cursor);
      break;
    default:
      break;
  }
  if (days) text = cursor.rest;
  return days;
}

std::optional<Clock> parse_clock(std::string_view text) {
  Cursor cursor{text};
  const auto since_midnight_ns = read_since_midnight_ns(cursor);
  if (!since_midnight_ns) return std::nullopt;
  if (cursor.rest.empty()) return Clock{*since_midnight_ns};
  const auto utc_offset_ns = read_utc_offset_ns(cursor);
  if (!utc_offset_ns || !cursor.rest.empty()) return std::nullopt;
  return Clock{*since_midnight_ns, utc_offset_ns};
}

std::optional<WideNanoseconds> parse_epoch(std::string_view text) {
  Cursor cursor{text};
  const bool negative = cursor.skip('-');
  const std::string_view whole = cursor.digits();
  const std::string_view fraction = cursor.skip_any(".,") ? cursor.digits() : "";
  std::optional<WideNanoseconds> time_ns;
  if (cursor.skip_any("eE")) {
    cursor.skip('+');
    const Part exponent = cursor.number(1, 2);
    if (exponent) time_ns = scaled_epoch_ns(std::string(whole).append(fraction), whole.size() + *exponent);
  } else {
    time_ns = epoch_ns(whole, fraction);
  }
  if (!time_ns || !cursor.rest.empty()) return std::nullopt;
  return negative ? -*time_ns : *time_ns;
}

}  // namespace tapeline::feeders
