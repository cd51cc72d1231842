#include "feeders/files/time_census.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include <fmt/format.h>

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

}  // namespace

void TimeCensus::add(std::string_view text, ParsedTime parsed) {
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

std::string TimeCensus::doubt() const {
  if (2 * like_dates_ <= dates_ + epochs_ + counters_) return "";
  const bool may_be_seconds = first_like_date_.size() < 12;
  return fmt::format("the time {} may be a date or a count since 1970; give --time-format '{}'{}",
                     excerpt(first_like_date_), fmt::join(fitting_formats(first_like_date_), "' or '"),
                     may_be_seconds ? ", or %s for seconds" : "");
}

}  // namespace tapeline::feeders
