#include "tools/backtest/final_candles.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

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

FinalCandles::FinalCandles(const views::Views& views) : views_(&views), stale_(buckets_of(views.candles())) {}

void FinalCandles::on_candle(const views::CandleParts& parts, std::uint32_t /*revision*/) {
  Entry& entry = entries_[parts.key];
  if (!parts.bars.empty() || entry.bars != nullptr) part(entry.bars) = parts.bars;
  if (!parts.trades.empty()) part(entry.trades) = parts.trades;
}

void FinalCandles::on_stale_trade(const views::CandleKey& key, const views::Ohlcv& trade) {
  part(entries_[key].trades).merge(trade);
}

void FinalCandles::on_stale_bar(const views::CandleKey& key) { stale_.want(key); }

views::Ohlcv& FinalCandles::part(views::Ohlcv*& place) {
  if (place == nullptr) place = &parts_.emplace_back();
  return *place;
}

void FinalCandles::aggregate_stale_bars() {
  if (!stale_.wants_any()) return;
  spool_.for_each([&](const Bar& bar) { stale_.offer(bar); });
  stale_.finish(
      [&](const views::CandleKey& key, const views::Ohlcv& bars) { part(entries_[key].bars) = bars; });
}

void FinalCandles::finish(absl::FunctionRef<void(const Candle&)> emit) {
  const views::Candles& candles = views_->candles();
  for (std::uint32_t asset = 0; asset < views_->catalog().asset_count(); ++asset) {
    for (std::uint32_t series = 0; series < candles.series().size(); ++series) {
      if (const auto parts = candles.forming(asset, series)) on_candle(*parts, 0);
    }
  }
  aggregate_stale_bars();

  const std::vector<std::uint32_t> ranks = rank_by_name(views_->catalog());
  Candle candle;
  candle.closed = true;
  std::vector<std::pair<views::CandleKey, Entry>> same_start;
  for (auto next = entries_.begin(); next != entries_.end(); same_start.clear()) {
    const std::int64_t start_ns = next->first.start_ns;
    for (; next != entries_.end() && next->first.start_ns == start_ns; ++next) same_start.emplace_back(*next);
    std::ranges::sort(same_start, {}, [&](const auto& item) {
      return std::pair(ranks[item.first.asset], item.first.series);
    });

    for (const auto& [key, entry] : same_start) {
      const views::CandleParts parts{key, entry.bars ? *entry.bars : views::Ohlcv{},
                                     entry.trades ? *entry.trades : views::Ohlcv{}};
      if (parts.empty()) continue;
      candles.describe(parts, candle);
      ++candle.seq;
      emit(candle);
    }
  }
}

}  // namespace tapeline::backtest
