// Puts stored candles right after bars that came too late for the views, in one pass over the journal.
#pragma once

#include <optional>

#include "engine/store/holdings.hpp"
#include "engine/views/bar_aggregator.hpp"

namespace tapeline::store {

class StaleBars {
 public:
  explicit StaleBars(const Holdings& holdings) : holdings_(&holdings) {}

  void add(const StoredCandle& stale);
  // Appends one change for each candle.
  void aggregate(std::vector<StoredCandle>& rows);

 private:
  const Holdings* holdings_;
  std::vector<views::BucketFinder> buckets_;  // by series
  std::optional<views::BarAggregator> aggregator_;
  std::vector<TimeRange> periods_;
  Range<std::uint32_t> assets_;
};

}  // namespace tapeline::store
