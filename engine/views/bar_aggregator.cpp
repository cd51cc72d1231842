#include "engine/views/bar_aggregator.hpp"

#include <algorithm>

namespace tapeline::views {

void BarAggregator::want(const CandleKey& key) {
  wanted_.insert(key);
  if (std::ranges::count(wanted_series_, key.series) == 0) wanted_series_.push_back(key.series);
}

void BarAggregator::offer(const Bar& bar) {
  const bool is_wanted = std::ranges::any_of(wanted_series_, [&](std::uint32_t series) {
    return wanted_.contains({series_[series].bucket_of(bar.time_ns).start_ns, bar.asset.index, series});
  });
  if (is_wanted) last_by_asset_and_time_[{bar.asset.index, bar.time_ns}] = bar;
}

void BarAggregator::finish(absl::FunctionRef<void(const CandleKey&, const Ohlcv&)> visit) {
  for (const CandleKey& key : wanted_) {
    BucketFinder& series = series_[key.series];
    const std::pair end(key.asset, series.bucket_of(key.start_ns).end_ns);
    Ohlcv bars;
    for (auto kept = last_by_asset_and_time_.lower_bound({key.asset, key.start_ns});
         kept != last_by_asset_and_time_.end() && kept->first < end; ++kept) {
      if (kept->second.length_ns <= series.interval().nominal_ns()) bars.merge(Ohlcv::of_bar(kept->second));
    }
    visit(key, bars);
  }
}

}  // namespace tapeline::views
