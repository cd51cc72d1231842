#include "engine/store/expiry.hpp"

namespace tapeline::store {
namespace {

// Recovery may read the journal from here on.
Position needed_from(const Inventory& inventory) {
  return inventory.snapshots.empty() ? 0 : inventory.snapshots.front().first;
}

void rewrite(ShardStore& store, const Segment& segment,
             absl::FunctionRef<bool(const views::Block&, std::uint32_t)> keep) {
  unless_damaged(store.warn(),
                 [&] { store.journal().replace(rewrite_segment(store.folder(), segment, keep)); });
  store.commit();  // so that new results do not wait for the next segment too
}

}  // namespace

Expiry::Cut::Cut(std::optional<std::int64_t> age_ns, std::int64_t now_ns) {
  if (!age_ns) return;
  time_ns = now_ns - *age_ns;
  due_ns = time_ns - *age_ns / 16;
}

Expiry::Expiry(const Retention& retention, std::int64_t now_ns)
    : trades_(retention.trades_ns, now_ns),
      bars_(retention.bars_ns, now_ns),
      alerts_(retention.alerts_ns, now_ns),
      candles_(retention.candles_ns, now_ns) {}

bool Expiry::is_due(const ShardStore& store) const {
  const Holdings held = store.holdings();
  const Inventory& inventory = held.inventory;
  TimeRange alerts;
  TimeRange candles;
  for (const TableFile& file : inventory.alerts) alerts.add(file.ends);
  for (const TableFile& file : inventory.candles) candles.add(file.ends);
  for (const auto& results : held.recent) {
    for (const StoredAlert& alert : results->alerts) alerts.add(Inventory::end_of(alert));
    for (const StoredCandle& candle : results->candles) candles.add(inventory.end_of(candle));
  }
  return alerts_.is_due(alerts) || candles_.is_due(candles) ||
         std::ranges::any_of(held.segments, [&](const Segment& segment) { return is_due(segment); });
}

bool Expiry::needs_snapshot(const ShardStore& store) const {
  const Inventory inventory = store.inventory();
  return std::ranges::any_of(store.journal().segments(), [&](const Segment& segment) {
    return is_due(segment) && (segment.extent.end > needed_from(inventory) || inventory.snapshots.size() < 2);
  });
}

void Expiry::apply(ShardStore& store) const {
  // First, since a candle may still have to be aggregated from the bars, and so that a crash cannot
  // leave records gone while the manifest says that none is.
  store.commit([&](Inventory& inventory) {
    thin_table<StoredAlert>(store, inventory, alerts_);
    thin_table<StoredCandle>(store, inventory, candles_);
    for (const Segment& segment : store.journal().segments()) {
      if (!is_due(segment)) continue;
      const auto note = [](std::int64_t& removed_ns, TimeRange times, Cut cut) {
        if (times.least < cut.time_ns) removed_ns = std::max(removed_ns, std::min(times.most, cut.time_ns));
      };
      note(inventory.trades_removed_ns, segment.extent.trades, trades_);
      note(inventory.bars_removed_ns, segment.extent.bars, bars_);
    }
  });
  thin_journal(store);
  store.commit();
}

bool Expiry::keeps(const views::Block& block, std::uint32_t row) const {
  switch (block.entry[row]) {
    case views::Entry::trade:
      return block.time_ns[row] >= trades_.time_ns;
    case views::Entry::bar:
      return block.time_ns[row] >= bars_.time_ns;
    case views::Entry::silence:
      return block.time_ns[row] >= std::min(trades_.time_ns, bars_.time_ns);
    default:
      return block.entry[row] == views::Entry::new_feed;  // the ledger has the rest
  }
}

void Expiry::thin_journal(ShardStore& store) const {
  Journal& journal = store.journal();
  for (const Segment& segment : journal.closed_segments(needed_from(store.inventory())).list) {
    if (!is_due(segment)) continue;
    if (trades_.takes_all(segment.extent.trades) && bars_.takes_all(segment.extent.bars)) {
      journal.forget(segment);
    } else {
      rewrite(store, segment,
              [&](const views::Block& block, std::uint32_t row) { return keeps(block, row); });
    }
  }
}

template <class Row>
void Expiry::thin_table(const ShardStore& store, Inventory& inventory, Cut cut) {
  // Once any file is due, all are cut at the same time, since a candle's changes may lie in several.
  if (std::ranges::none_of(inventory.files<Row>(),
                           [&](const TableFile& file) { return cut.is_due(file.ends); }))
    return;
  std::vector<TableFile> kept;
  for (const TableFile& file : inventory.files<Row>()) {
    if (cut.takes_all(file.ends)) continue;
    kept.push_back(file);
    if (file.ends.least >= cut.time_ns) continue;
    unless_damaged(store.warn(), [&] {
      std::vector<Row> rows;
      read_table_file(store.folder(), file, {}, rows);
      std::vector<const Row*> young;
      for (const Row& row : rows) {
        if (inventory.end_of(row) >= cut.time_ns) young.push_back(&row);
      }
      kept.back() = inventory.write_table(store.folder(), young);
    });
  }
  inventory.files<Row>() = std::move(kept);
}

void compact_journal(ShardStore& store, const std::stop_token& stop) {
  constexpr std::uint64_t few_rows = 1'000;
  constexpr std::uint64_t worth_packing = 16;
  const Inventory inventory = store.inventory();
  if (inventory.snapshots.empty()) return;
  for (const Segment& segment : store.journal().closed_segments(inventory.snapshots.back().first).list) {
    if (segment.entries < worth_packing ||
        segment.extent.end - segment.extent.first > few_rows * segment.entries)
      continue;
    if (stop.stop_requested()) return;
    rewrite(store, segment, [](const views::Block&, std::uint32_t) { return true; });
  }
}

}  // namespace tapeline::store
