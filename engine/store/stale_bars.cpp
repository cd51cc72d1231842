#include "engine/store/stale_bars.hpp"

#include "engine/store/candle_changes.hpp"
#include "engine/store/replay.hpp"

namespace tapeline::store {
namespace {

// In rising order, with no two overlapping.
std::vector<TimeRange> united(std::vector<TimeRange> periods) {
  std::ranges::sort(periods, {}, &TimeRange::least);
  std::vector<TimeRange> apart;
  for (const TimeRange period : periods) {
    if (apart.empty() || !apart.back().overlaps(period)) apart.emplace_back();
    apart.back().add(period);
  }
  return apart;
}

}  // namespace

void StaleBars::add(const StoredCandle& stale) {
  if (!aggregator_) {
    for (const StoredSeries& series : holdings_->inventory.schema.series)
      buckets_.push_back(series.buckets());
    aggregator_.emplace(buckets_);
  }
  aggregator_->want({stale.time_ns, stale.asset, stale.series});
  periods_.push_back({stale.time_ns, buckets_[stale.series].bucket_of(stale.time_ns).end_ns - 1});
  assets_.add(stale.asset);
}

void StaleBars::aggregate(std::vector<StoredCandle>& rows) {
  if (!aggregator_) return;
  const std::vector<TimeRange> periods = united(std::move(periods_));
  const auto may_hold_bars = [&](const Extent& extent) {
    const auto period = std::ranges::lower_bound(periods, extent.bars.least, {}, &TimeRange::most);
    return extent.first < holdings_->position && extent.assets_of_bars.overlaps(assets_) &&
           period != periods.end() && period->overlaps(extent.bars);
  };

  std::int64_t incomplete_until_ns = holdings_->inventory.bars_removed_ns;
  for (const Segment& segment : holdings_->segments) {
    try {
      JournalReader(holdings_->folder, {segment}, may_hold_bars).read_all([&](const LogBlock& entry) {
        for (std::uint32_t row = 0; row < entry.row_count; ++row) {
          if (entry.block.entry[row] != views::Entry::bar) continue;
          check_values(entry.block, row);
          aggregator_->offer(entry.block.bar_at(row));
        }
      });
    } catch (const Damaged& damage) {
      holdings_->warn(std::string(damage.what()) + "; some candles cannot take a late bar");
      incomplete_until_ns = std::max(incomplete_until_ns, segment.extent.bars.most);
    }
  }

  aggregator_->finish([&](const views::CandleKey& key, const views::Ohlcv& bars) {
    using Change = StoredCandle::Change;
    rows.push_back(change_of({.time_ns = key.start_ns, .asset = key.asset, .series = key.series},
                             key.start_ns <= incomplete_until_ns ? Change::remaining_bars : Change::all_bars,
                             bars));
  });
}

}  // namespace tapeline::store
