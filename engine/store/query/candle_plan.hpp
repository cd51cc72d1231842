// Which stored series answer a query for candles, and how their candles are rolled up.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/store/query/query.hpp"
#include "engine/views/calendar.hpp"

namespace tapeline::store {

struct PlannedSeries {
  std::uint32_t index;  // among the series in use
  StoredSeries named;   // with the interval of the answer
  std::optional<views::BucketFinder> roll_up;
  std::optional<views::BucketFinder> parts;  // of a roll-up

  // Of the candle in the answer that holds the stored one which starts at this time.
  std::int64_t start_of(std::int64_t stored_start_ns) {
    return roll_up ? roll_up->bucket_of(stored_start_ns).start_ns : stored_start_ns;
  }
};

// With no interval, every series in use. Throws UsageError if no view can give the interval.
std::vector<PlannedSeries> plan_series(Shards shards, const Query& query);

}  // namespace tapeline::store
