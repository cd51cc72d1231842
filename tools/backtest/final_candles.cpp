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

}  // namespace

void FinalCandles::on_candle(const views::CandleParts& parts, std::uint32_t /*revision*/) {
  Entry& entry = entries_[parts.key];
  if (!parts.bars.empty() || entry.bars != nullptr) part(entry.bars) = parts.bars;
  if (!parts.trades.empty()) part(entry.trades) = parts.trades;
}

void FinalCandles::on_stale_trade(const views::CandleKey& key, const views::Ohlcv& trade) {
  part(entries_[key].trades).merge(trade);
}

void FinalCandles::on_stale_bar(const views::CandleKey& key) { stale_.insert(key); }

views::Ohlcv& FinalCandles::part(views::Ohlcv*& place) {
  if (place == nullptr) place = &parts_.emplace_back();
  return *place;
}

void FinalCandles::aggregate_stale_bars() {
  if (stale_.empty()) return;
  std::vector<views::Series> all_series = views_->candles().series();
  const auto for_each_stale_candle = [&](const Bar& bar, auto visit) {
    for (std::uint32_t series = 0; series < all_series.size(); ++series) {
      const views::CandleKey key{all_series[series].buckets.bucket_of(bar.time_ns).start_ns, bar.asset.index,
                                 series};
      if (stale_.contains(key)) visit(key);
    }
  };

  absl::btree_map<std::pair<std::int64_t, std::uint32_t>, Bar> last_by_time_and_asset;
  spool_.for_each([&](const Bar& bar) {
    for_each_stale_candle(bar, [&](const views::CandleKey&) {
      last_by_time_and_asset[{bar.time_ns, bar.asset.index}] = bar;
    });
  });
  for (const views::CandleKey& key : stale_) part(entries_[key].bars) = {};
  for (const auto& kept : last_by_time_and_asset) {
    const Bar& bar = kept.second;
    for_each_stale_candle(bar, [&](const views::CandleKey& key) {
      if (all_series[key.series].takes(bar)) entries_[key].bars->merge(views::Ohlcv::of_bar(bar));
    });
  }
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
