// Aggregates candles again from all their bars, for those that the views had let go when a bar came.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/functional/function_ref.h>

#include <tapeline/records.hpp>

#include "engine/views/calendar.hpp"
#include "engine/views/ohlcv.hpp"

namespace tapeline::views {

class BarAggregator {
 public:
  // One for each series that a key may name.
  explicit BarAggregator(std::vector<BucketFinder> series) : series_(std::move(series)) {}

  // First name the candles, then offer every bar that may be in one of them, in the order of arrival.
  void want(const CandleKey& key);
  bool wants_any() const { return !wanted_.empty(); }
  void offer(const Bar& bar);

  // For each candle. It may be left with no bar.
  void finish(absl::FunctionRef<void(const CandleKey&, const Ohlcv& bars)> visit);

 private:
  std::vector<BucketFinder> series_;
  std::vector<std::uint32_t> wanted_series_;
  absl::btree_set<CandleKey> wanted_;
  absl::btree_map<std::pair<std::uint32_t, std::int64_t>, Bar> last_by_asset_and_time_;
};

}  // namespace tapeline::views
