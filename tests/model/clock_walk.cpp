#include "tests/model/clock_walk.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <numeric>
#include <stdexcept>

#include <absl/time/time.h>

namespace tapeline::testing {
namespace {

using Unit = views::Interval::Unit;

constexpr std::int64_t day_s = 86'400;

std::int64_t modulo(std::int64_t value, std::int64_t divisor) {
  return (value % divisor + divisor) % divisor;
}

std::int64_t day_shown(std::int64_t reading_s) { return (reading_s - modulo(reading_s, day_s)) / day_s; }

bool day_starts_bucket(std::int64_t day, const views::Interval& interval) {
  if (interval.unit == Unit::days) return day % interval.count == 0;
  if (interval.unit == Unit::weeks) return (day + 3) % (7 * interval.count) == 0;  // day -3 was a Monday
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
  const std::int64_t month = (static_cast<int>(date.year()) - 1970) * 12L + unsigned{date.month()} - 1;
  return date.day() == std::chrono::day(1) && month % interval.count == 0;
}

// Whether the clock, in going from one reading to the next, reads a boundary or jumps over one.
bool meets_boundary(std::int64_t before_s, std::int64_t after_s, std::int64_t length_s) {
  for (std::int64_t reading_s = std::min(before_s + 1, after_s); reading_s <= after_s; ++reading_s) {
    if (modulo(reading_s, day_s) % length_s == 0) return true;
  }
  return false;
}

}  // namespace

std::int64_t usual_length_ns(const views::Interval& interval) {
  if (interval.unit == Unit::seconds) return interval.count * second_ns;
  if (interval.unit == Unit::days) return interval.count * day_ns;
  return interval.count * (interval.unit == Unit::weeks ? 7 : 31) * day_ns;
}

ClockWalk::ClockWalk(const std::string& zone, std::int64_t offset_ns, const views::Interval& interval,
                     std::int64_t from_ns, std::int64_t until_ns) {
  absl::TimeZone rules;
  if (!absl::LoadTimeZone(zone, &rules)) throw std::runtime_error("no time zone " + zone);
  const auto reading_at = [&](std::int64_t instant_s) {
    return instant_s + rules.At(absl::FromUnixSeconds(instant_s)).offset - offset_ns / second_ns;
  };

  const bool within_day = interval.unit == Unit::seconds;
  const std::int64_t stride_s = within_day ? std::gcd(interval.count, 3'600) : 3'600;
  const std::int64_t margin_s = 2 * usual_length_ns(interval) / second_ns + (within_day ? 7'200 : 2 * day_s);
  std::int64_t now_s = from_ns / second_ns - margin_s;
  std::int64_t reading_s = reading_at(now_s);
  std::int64_t day = day_shown(reading_s);
  while (now_s < until_ns / second_ns + margin_s) {
    // On to the next round reading, in shorter steps if the clock is reset on the way there.
    std::int64_t step_s = stride_s - modulo(reading_s, stride_s);
    while (step_s > 1 && reading_at(now_s + step_s) != reading_s + step_s) step_s /= 2;
    const std::int64_t just_before_s = reading_s + step_s - 1;
    now_s += step_s;
    reading_s = reading_at(now_s);

    bool starts = within_day && meets_boundary(just_before_s, reading_s, interval.count);
    while (day < day_shown(reading_s)) {
      ++day;
      starts = starts || (!within_day && day_starts_bucket(day, interval));
    }
    if (starts) day_by_start_ns_.emplace_hint(day_by_start_ns_.end(), now_s * second_ns, day);
  }
}

ClockWalk ClockWalk::over(const Records& records, const std::string& zone, std::int64_t offset_ns,
                          const views::Interval& interval) {
  if (records.empty()) return {zone, offset_ns, interval, 0, 0};
  const auto [first, last] = std::minmax_element(
      records.begin(), records.end(),
      [](const Record& left, const Record& right) { return left.time_ns < right.time_ns; });
  return {zone, offset_ns, interval, first->time_ns, last->time_ns};
}

Period ClockWalk::bucket_of(std::int64_t time_ns) const {
  const auto next = day_by_start_ns_.upper_bound(time_ns);
  if (next == day_by_start_ns_.begin() || next == day_by_start_ns_.end()) {
    throw std::out_of_range("the walk did not cover " + std::to_string(time_ns));
  }
  return {std::prev(next)->first, next->first, std::prev(next)->second};
}

}  // namespace tapeline::testing
