// What the kinds of query have in common.
#pragma once

#include "engine/store/query/query.hpp"

namespace tapeline::store {

inline TimeRange times_of(const Query& query) {
  return query.since_ns < query.until_ns ? TimeRange{query.since_ns, query.until_ns - 1} : TimeRange{};
}

inline void name_candle(const StoredSeries& series, std::string_view asset, Candle& candle) {
  candle.view = series.view;
  candle.asset = asset;
  candle.interval = series.interval.name;
}

// Collects from the views a few assets at a time. collect(views, asset, found) adds at most `per_asset`
// items, for which there is room already.
template <class Item, class Collect>
void collect_from_views(const ShardAccess& shard, const Query& query, std::size_t per_asset,
                        std::vector<Item>& items, Collect collect) {
  constexpr std::size_t assets_per_step = 256;
  std::vector<Item> found(assets_per_step * per_asset);  // so that its pages are there too
  std::size_t count = 0;
  std::vector<std::string> names = query.assets;
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::uint32_t next = 0;
  do {
    found.clear();
    shard.views([&](views::Views& views, Position) {
      const StepClock clock;
      count = names.empty() ? views.catalog().asset_count() : names.size();
      const std::size_t end = std::min(count, next + assets_per_step);
      for (const std::uint32_t first = next; next < end && (next == first || clock.has_time()); ++next) {
        if (const auto asset = names.empty() ? next : views.catalog().find_asset(names[next]))
          collect(views, *asset, found);
      }
    });
    items.insert(items.end(), found.begin(), found.end());
  } while (next < count);
}

// The rows of the first table file, or else the recent ones, with a `seq` above this, in its order.
template <class Row>
std::vector<Row> rows_after(const Holdings& held, std::uint64_t seq) {
  std::vector<Row> rows;
  const auto& files = held.inventory.files<Row>();
  if (const auto file = std::ranges::find_if(files, [&](const TableFile& one) { return one.last_seq > seq; });
      file != files.end()) {
    read_table_file(held.folder, *file, {}, rows);
    std::erase_if(rows, [&](const Row& row) { return row.seq <= seq; });
    std::ranges::stable_sort(rows, {}, &Row::seq);
    return rows;
  }
  for (const auto& results : held.recent) {
    std::ranges::copy_if(results->template of<Row>(), std::back_inserter(rows),
                         [&](const Row& row) { return row.seq > seq; });
  }
  return rows;
}

}  // namespace tapeline::store
