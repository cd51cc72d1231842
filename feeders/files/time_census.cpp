#include "feeders/files/time_census.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include <fmt/format.h>

#include <tapeline/error.hpp>

#include "feeders/files/causes.hpp"
#include "feeders/files/text.hpp"
#include "feeders/files/time_format.hpp"

namespace tapeline::feeders {
namespace {

struct CompactDate {
  std::size_t digits;
  std::string_view format;
};

// Those that do not show their order, unlike 20240513 and 202405131000.
constexpr auto compact_dates = std::to_array<CompactDate>({
    {6, "%y%m%d"},
    {6, "%d%m%y"},
    {6, "%m%d%y"},
    {6, "%Y%m"},
    {8, "%d%m%Y"},
    {8, "%m%d%Y"},
    {12, "%d%m%Y%H%M"},
    {12, "%m%d%Y%H%M"},
    {12, "%y%m%d%H%M%S"},
    {14, "%d%m%Y%H%M%S"},
    {14, "%m%d%Y%H%M%S"},
});

std::vector<std::string_view> fitting_formats(std::string_view text) {
  // A spreadsheet drops the leading zero of 01052024.
  const std::string digits = std::string(text.size() == 7 ? "0" : "").append(text);
  std::vector<std::string_view> formats;
  for (const auto& [size, format] : compact_dates) {
    if (digits.size() != size || !std::ranges::all_of(digits, is_digit)) continue;
    const auto time = parse_with_format(with_four_digit_years(format), digits);
    const absl::civil_year_t year = time ? absl::ToCivilYear(*time, absl::UTCTimeZone()).year() : 0;
    if (year >= 1900 && year < 2100) formats.push_back(format);
  }
  return formats;
}

// A spreadsheet's days from 1954 to 2064, which would otherwise be read as a time on 1 January 1970.
bool may_count_days(std::string_view date, ParsedTime parsed) {
  const auto as_seconds_ns = parse_epoch(trim(date));
  return as_seconds_ns > 20'000 * second_ns && as_seconds_ns < 60'000 * second_ns && parsed.time_ns < day_ns;
}

}  // namespace

void TimeCensus::add(std::string_view date, std::string_view time, ParsedTime parsed, const Layout& layout,
                     Locate at) {
  const std::string_view day = date.empty() ? time : date;
  if (++rows_ == 1 && layout.times.format.empty() && may_count_days(day, parsed)) {
    day_number_ =
        at(fmt::format("the time {} may be a spreadsheet's day number or seconds since 1970; "
                       "format the column as dates and save it again, or for seconds give "
                       "--time-format %s",
                       excerpt(day)));
  }
  if (layout.times.format.empty()) count(time.empty() ? day : time, parsed);
  if (parsed.fault != TimeFault::unsettled_order) return;

  if (const auto order = proven_order(day)) {
    (*order == DateOrder::day_first ? day_first_ : month_first_) = excerpt(day);
  } else if (ambiguous_date_.empty()) {
    ambiguous_date_ = at(explain_time(parsed.fault, date, time, layout));
  }
}

void TimeCensus::count(std::string_view text, ParsedTime parsed) {
  text = trim(text);
  const auto number_ns = parse_epoch(text);
  const bool is_too_large = parsed.time_ns == std::numeric_limits<std::int64_t>::max();
  if (!number_ns || (*number_ns != parsed.time_ns && !is_too_large)) {
    ++dates_;
    return;
  }
  if (*number_ns <= 0) return;  // 0 and -1 stand in for a missing time in any style
  ++(is_small_epoch(*number_ns) ? counters_ : epochs_);
  if (!fitting_formats(text).empty() && like_dates_++ == 0) first_like_date_ = text;
}

TimeStyle TimeCensus::style() const {
  if (dates_ + epochs_ < std::max<std::size_t>(counters_, 1)) return TimeStyle::unsettled;
  return epochs_ > dates_ ? TimeStyle::epochs : TimeStyle::dates;
}

std::string_view TimeCensus::ambiguity() const {
  return day_first_.empty() && month_first_.empty() ? std::string_view(ambiguous_date_) : "";
}

void TimeCensus::conclude(Layout& layout) const {
  if (!day_number_.empty()) throw Error(day_number_);
  if (!ambiguity().empty()) throw Error(ambiguous_date_);
  if (!day_first_.empty() && !month_first_.empty()) {
    throw Error(fmt::format("{}: the day is first in {} and the month in {}; give --time-format", layout.name,
                            day_first_, month_first_));
  }
  if (2 * like_dates_ > dates_ + epochs_ + counters_) {
    const bool may_be_seconds = first_like_date_.size() < 12;
    throw Error(fmt::format("{}: the time {} may be a date or a count since 1970; give --time-format '{}'{}",
                            layout.name, excerpt(first_like_date_),
                            fmt::join(fitting_formats(first_like_date_), "' or '"),
                            may_be_seconds ? ", or %s for seconds" : ""));
  }
  layout.times.style = style();
  if (!day_first_.empty()) layout.times.date_order = DateOrder::day_first;
  if (!month_first_.empty()) layout.times.date_order = DateOrder::month_first;
}

}  // namespace tapeline::feeders
