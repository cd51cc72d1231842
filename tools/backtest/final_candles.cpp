#include "tools/backtest/final_candles.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "engine/store/query/radix_sort.hpp"

namespace tapeline::backtest {
namespace {

// Each asset's place in the order of names.
std::vector<std::uint32_t> rank_by_name(const views::Catalog& catalog) {
  std::vector<std::uint32_t> assets(catalog.asset_count());
  std::iota(assets.begin(), assets.end(), 0);
  std::ranges::sort(assets, {}, [&](std::uint32_t asset) { return catalog.asset(asset); });
  std::vector<std::uint32_t> ranks(assets.size());
  for (std::uint32_t rank = 0; rank < assets.size(); ++rank) ranks[assets[rank]] = rank;
  return ranks;
}

std::vector<views::BucketFinder> buckets_of(const views::Candles& candles) {
  std::vector<views::BucketFinder> buckets;
  for (const views::Series& series : candles.series()) buckets.push_back(series.buckets);
  return buckets;
}

}  // namespace

FinalCandles::FinalCandles(const views::Views& views) : views_(&views), stale_(buckets_of(views.candles())) {
  parts_.push_back({});
}

void FinalCandles::on_candle(const views::CandleParts& parts, std::uint32_t /*revision*/) {
  Entry& entry = entry_for(parts.key);
  if (!parts.bars.empty() || entry.bars != no_part) part(entry.bars) = parts.bars;
  if (!parts.trades.empty()) part(entry.trades) = parts.trades;
}

void FinalCandles::on_stale_trade(const views::CandleKey& key, const views::Ohlcv& trade) {
  part(entry_for(key).trades).merge(trade);
}

void FinalCandles::on_stale_bar(const views::CandleKey& key) { stale_.want(key); }

FinalCandles::Entry& FinalCandles::entry_for(const views::CandleKey& key) {
  const std::size_t track = key.asset * views_->candles().series().size() + key.series;
  if (track >= newest_starts_ns_.size()) newest_starts_ns_.resize(track + 1, INT64_MIN);
  if (key.start_ns > newest_starts_ns_[track]) {
    newest_starts_ns_[track] = key.start_ns;
    return entries_.push_back({key});
  }
  const auto index_at = [&](const views::CandleKey& wanted, std::size_t otherwise) {
    return indexes_.try_emplace({wanted.start_ns, wanted.asset, wanted.series}, otherwise).first->second;
  };
  while (indexes_.size() < entries_.size()) index_at(entries_[indexes_.size()].key, indexes_.size());
  const std::size_t index = index_at(key, entries_.size());
  return index < entries_.size() ? entries_[index] : entries_.push_back({key});
}

views::Ohlcv& FinalCandles::part(std::uint32_t& index) {
  if (index != no_part) return parts_[index];
  if (parts_.size() > UINT32_MAX) throw Error("there are too many candles; give longer intervals");
  index = static_cast<std::uint32_t>(parts_.size());
  return parts_.push_back({});
}

void FinalCandles::sort_entries() {
  indexes_ = {};
  const std::vector<std::uint32_t> ranks = rank_by_name(views_->catalog());
  const std::size_t series_count = views_->candles().series().size();
  LargeArray<Entry> spare;
  store::radix_sort(entries_, spare, [&](const Entry& entry) {
    return ranks[entry.key.asset] * series_count + entry.key.series;
  });
  store::radix_sort(entries_, spare,
                    [](const Entry& entry) { return store::start_order(entry.key.start_ns); });
}

void FinalCandles::aggregate_stale_bars() {
  if (!stale_.wants_any()) return;
  spool_.for_each([&](const Bar& bar) { stale_.offer(bar); });
  stale_.finish(
      [&](const views::CandleKey& key, const views::Ohlcv& bars) { part(entry_for(key).bars) = bars; });
}

void FinalCandles::finish(absl::FunctionRef<void(const Candle&)> emit) {
  const views::Candles& candles = views_->candles();
  for (std::uint32_t asset = 0; asset < views_->catalog().asset_count(); ++asset) {
    for (std::uint32_t series = 0; series < candles.series().size(); ++series) {
      if (const auto parts = candles.forming(asset, series)) on_candle(*parts, 0);
    }
  }
  aggregate_stale_bars();

  sort_entries();

  Candle candle;
  candle.closed = true;
  views::CandleParts parts;
  for (const Entry& entry : entries_) {
    if (constexpr int lead = 16; entries_.end() - &entry > lead) {
      const views::Ohlcv& later = parts_[std::max((&entry)[lead].bars, (&entry)[lead].trades)];
      prefetch_whole(later);
      prefetch(&later.open);  // it may straddle one more line
    }
    parts.key = entry.key;
    parts.bars = parts_[entry.bars];
    parts.trades = parts_[entry.trades];
    if (parts.empty()) continue;
    candles.describe(parts, candle);
    ++candle.seq;
    emit(candle);
  }
}

}  // namespace tapeline::backtest
