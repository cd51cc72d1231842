// Queries for thresholds and averages, which are read from the views.
#include "engine/store/query/shared.hpp"

namespace tapeline::store {
namespace {

template <class Result>
void emit_by_asset(std::vector<Result>& results, Emit<Result> emit) {
  std::ranges::stable_sort(results, {}, [](const Result& result) { return result.asset.view(); });
  for (const Result& result : results) {
    if (!emit(result)) return;
  }
}

}  // namespace

void find(Shards shards, const Query& query, Emit<Threshold> emit) {
  const auto quantile =
      query.quantile.empty() ? std::nullopt : std::optional(views::Quantile::parse(query.quantile));
  const auto collect = [&](const views::Views& views, std::uint32_t asset, std::vector<Threshold>& found) {
    for (std::uint32_t view = 0; view < views.outliers().view_count(); ++view) {
      const auto level = views.outliers().level(asset, view, quantile);
      if (!level) continue;
      found.push_back(
          {AssetName(views.catalog().asset(asset)), Name(level->view),
           static_cast<double>(level->quantile.numerator) / static_cast<double>(level->quantile.denominator),
           level->threshold, level->samples, level->days});
    }
  };
  std::vector<Threshold> thresholds;
  std::size_t view_count = 0;
  shards.front().views(
      [&](const views::Views& views, Position) { view_count = views.outliers().view_count(); });
  for (const ShardAccess& shard : shards) collect_from_views(shard, query, view_count, thresholds, collect);
  emit_by_asset(thresholds, emit);
}

void find(Shards shards, const Query& query, Emit<Average> emit) {
  const auto collect = [times = times_of(query)](views::Views& views, std::uint32_t asset,
                                                 std::vector<Average>& found) {
    for (std::uint32_t view = 0; view < views.averages().view_count(); ++view) {
      const Average* average = views.averages().current(asset, view);
      if (average != nullptr && times.holds(average->time_ns)) found.push_back(*average);
    }
  };
  std::vector<Average> averages;
  std::size_t view_count = 0;
  shards.front().views([&](views::Views& views, Position) { view_count = views.averages().view_count(); });
  for (const ShardAccess& shard : shards) collect_from_views(shard, query, view_count, averages, collect);
  emit_by_asset(averages, emit);
}

}  // namespace tapeline::store
