#include "engine/views/calendar.hpp"

#include <algorithm>

#include <tapeline/error.hpp>

namespace tapeline::views {
namespace {

constexpr std::int64_t day_s = day_ns / second_ns;
constexpr absl::CivilDay day_zero(1970, 1, 1);
constexpr absl::CivilMonth month_zero(1970, 1);
constexpr std::int64_t first_monday = -3;  // 1969-12-29

// Boundaries count from each day's start, so a day's last bucket may be short.
std::int64_t boundary_below(std::int64_t reading, std::int64_t length) {
  const std::int64_t midnight = floor_to_multiple(reading, day_s);
  return midnight + floor_to_multiple(reading - midnight, length);
}

std::int64_t boundary_above(std::int64_t reading, std::int64_t length) {
  return std::min(boundary_below(reading, length) + length, floor_to_multiple(reading, day_s) + day_s);
}

}  // namespace

Calendar::Calendar(const std::string& zone_name, std::int64_t offset_ns) : offset_s_(offset_ns / second_ns) {
  if (zone_name.empty() || !absl::LoadTimeZone(zone_name, &zone_)) {
    throw UsageError("'" + zone_name + "' is not a time zone: write a name such as UTC or America/New_York");
  }
}

std::int64_t Calendar::start_of_day_ns(std::int64_t day) const {
  // FromCivil gives the earlier of two readings, and for a skipped one the instant of the jump.
  return absl::ToUnixNanos(absl::FromCivil(absl::CivilSecond(day_zero + day) + offset_s_, zone_));
}

std::int64_t Calendar::day_of(std::int64_t time_ns) const {
  const std::int64_t instant = floor_divide(time_ns, second_ns);
  const std::int64_t day = floor_divide(instant + clock_lead_at(instant), day_s);
  // The clock may have been set back into a day that has already ended.
  return start_of_day_ns(day + 1) <= time_ns ? day + 1 : day;
}

Span Calendar::bucket_of(std::int64_t time_ns, const Interval& interval) const {
  if (interval.unit == Interval::Unit::seconds) {
    const std::int64_t instant = floor_divide(time_ns, second_ns);
    return {boundary_at_or_before(instant, interval.count) * second_ns,
            boundary_after(instant, interval.count) * second_ns};
  }
  const std::int64_t day = day_of(time_ns);
  if (interval.unit == Interval::Unit::months) {
    const auto month =
        month_zero + floor_to_multiple(absl::CivilMonth(day_zero + day) - month_zero, interval.count);
    return {start_of_day_ns(absl::CivilDay(month) - day_zero),
            start_of_day_ns(absl::CivilDay(month + interval.count) - day_zero)};
  }
  const std::int64_t origin = interval.unit == Interval::Unit::weeks ? first_monday : 0;
  const std::int64_t days = interval.nominal_ns() / day_ns;
  const std::int64_t first_day = origin + floor_to_multiple(day - origin, days);
  return {start_of_day_ns(first_day), start_of_day_ns(first_day + days)};
}

std::int64_t Calendar::clock_lead_at(std::int64_t instant) const {
  return zone_.At(absl::FromUnixSeconds(instant)).offset - offset_s_;
}

// The first second on the new time. No zone changes its clock twice within a day.
std::int64_t Calendar::clock_change_between(std::int64_t before, std::int64_t after) const {
  const std::int64_t old_lead = clock_lead_at(before);
  while (after - before > 1) {
    const std::int64_t middle = before + (after - before) / 2;
    (clock_lead_at(middle) == old_lead ? before : after) = middle;
  }
  return after;
}

std::int64_t Calendar::boundary_at_or_before(std::int64_t instant, std::int64_t length) const {
  while (true) {
    const std::int64_t lead = clock_lead_at(instant);
    const std::int64_t reading = boundary_below(instant + lead, length);
    if (clock_lead_at(reading - lead) == lead) return reading - lead;

    const std::int64_t change = clock_change_between(reading - lead, instant);
    const bool jumped_past = change + clock_lead_at(change - 1) <= reading;
    if (jumped_past) return change;
    instant = change - 1;
  }
}

std::int64_t Calendar::boundary_after(std::int64_t instant, std::int64_t length) const {
  while (true) {
    const std::int64_t lead = clock_lead_at(instant);
    const std::int64_t reading = boundary_above(instant + lead, length);
    if (clock_lead_at(reading - lead) == lead) return reading - lead;

    const std::int64_t change = clock_change_between(instant, reading - lead);
    const std::int64_t new_reading = change + clock_lead_at(change);
    if (new_reading >= reading || boundary_below(new_reading, length) == new_reading) return change;
    instant = change;
  }
}

}  // namespace tapeline::views
