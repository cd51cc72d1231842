// The model of the calendar: it watches a local clock go by, and notes each instant when a bucket starts.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/views/settings.hpp"
#include "tests/model/record.hpp"

namespace tapeline::testing {

struct Period {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t first_day = 0;  // counted from 1970-01-01
};

class ClockWalk {
 public:
  // Knows the buckets of all times from `from_ns` to `until_ns`.
  ClockWalk(const std::string& zone, std::int64_t offset_ns, const views::Interval& interval,
            std::int64_t from_ns, std::int64_t until_ns);

  // Knows the buckets of these records.
  static ClockWalk over(const Records& records, const std::string& zone, std::int64_t offset_ns,
                        const views::Interval& interval);

  Period bucket_of(std::int64_t time_ns) const;

 private:
  std::map<std::int64_t, std::int64_t> day_by_start_ns_;
};

// With days of 24 hours and months of 31 days.
std::int64_t usual_length_ns(const views::Interval& interval);

}  // namespace tapeline::testing
