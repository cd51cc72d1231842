#include "engine/store/query/stored_data.hpp"
#include "engine/store/replay.hpp"
#include "tools/backtest/input.hpp"

namespace tapeline::backtest {
namespace {

// The journal's records have been admitted already, each under its own feed's trade ids.
void replay_shard(const store::Holdings& held, views::Views& views, Listener& listener, Counts& counts,
                  const std::function<void()>& between_blocks) {
  const std::uint32_t first_asset = views.catalog().asset_count();
  for (const std::string& name : held.assets) views.add_asset(name);
  store::read_held_rows(held, [&](store::LogBlock& entry, views::Rows rows) {
    views::Block& block = entry.block;
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      block.asset[row] += first_asset;
      block.feed[row] = 0;
      counts[Outcome::applied] += block.entry[row] <= views::Entry::bar ? 1 : 0;
      if (block.entry[row] == views::Entry::bar) listener.on_bar(block.bar_at(row));
    }
    if (!held.assets.empty()) views.apply(block, rows, listener);
    between_blocks();
  });
}

}  // namespace

Input history_in(store::Path directory, store::Warn warn, std::function<void()> between_blocks) {
  return [directory = std::move(directory), warn = std::move(warn),
          between_blocks = std::move(between_blocks)](views::Views& views, Listener& listener) {
    const store::StoredData data(directory, store::StoredData::Need::records, warn);
    Counts counts;
    for (std::uint32_t shard = 0; shard < data.shards().size(); ++shard) {
      const store::Holdings held = data.shards()[shard].holdings();
      if (!held.inventory.has_all_records())
        warn("`retain` has removed the oldest records of " + held.folder.string());
      listener.on_shard(shard);
      replay_shard(held, views, listener, counts, between_blocks);
    }
    return counts;
  };
}

}  // namespace tapeline::backtest
