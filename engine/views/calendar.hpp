// Days and candle buckets on a local clock.
#pragma once

#include <cstdint>
#include <string>

#include <absl/time/time.h>

#include "engine/views/settings.hpp"

namespace tapeline::views {

// The times [start, end).
struct Span {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  bool holds(std::int64_t time_ns) const { return start_ns <= time_ns && time_ns < end_ns; }
  friend bool operator==(Span, Span) = default;
};

class Calendar {
 public:
  // Days start at local midnight plus the offset. Throws UsageError for an unknown zone.
  explicit Calendar(const std::string& zone_name, std::int64_t offset_ns = 0);

  // Days count from 1970-01-01. One starts when the clock first reads, or jumps past, its start.
  std::int64_t start_of_day_ns(std::int64_t day) const;
  std::int64_t day_of(std::int64_t time_ns) const;

  Span bucket_of(std::int64_t time_ns, const Interval& interval) const;

 private:
  // All in seconds. The clock here is the local one less the offset, so its days start at 00:00.
  std::int64_t clock_lead_at(std::int64_t instant) const;
  std::int64_t clock_change_between(std::int64_t before, std::int64_t after) const;
  std::int64_t boundary_at_or_before(std::int64_t instant, std::int64_t length) const;
  std::int64_t boundary_after(std::int64_t instant, std::int64_t length) const;

  absl::TimeZone zone_;
  std::int64_t offset_s_;
};

// Remembers the last bucket, because asset after asset asks for the same one.
class BucketFinder {
 public:
  BucketFinder(Calendar calendar, Interval interval) : calendar_(calendar), interval_(std::move(interval)) {}

  Span bucket_of(std::int64_t time_ns) {
    if (!last_.holds(time_ns)) last_ = calendar_.bucket_of(time_ns, interval_);
    return last_;
  }

  const Calendar& calendar() const { return calendar_; }
  const Interval& interval() const { return interval_; }

 private:
  Calendar calendar_;
  Interval interval_;
  Span last_;
};

}  // namespace tapeline::views
