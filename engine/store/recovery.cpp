#include "engine/store/recovery.hpp"

#include <fmt/core.h>

#include "engine/store/columns/block_columns.hpp"
#include "engine/store/replay.hpp"
#include "engine/store/snapshot.hpp"
#include "engine/store/steps.hpp"

namespace tapeline::store {
namespace {

// The tables have the results of these rows already.
std::unique_ptr<views::Views> load_snapshot(const Holdings& held, const Snapshot& snapshot,
                                            const views::Settings& some) {
  auto views = views_for(held, some);
  views::Sink nowhere;
  SnapshotLoader loader(held.folder, snapshot, held.inventory.schema.settings, *views);
  read_rows(held, snapshot.first, held.position, *views, [&](LogBlock& entry, views::Rows rows) {
    while (rows.size() != 0) {
      loader.load_through(entry.first + rows.begin);
      const views::Rows part{rows.begin, std::min(rows.end, entry.row_at(loader.next_position()))};
      for (std::uint32_t row = part.begin; entry.first + row < snapshot.end && row < part.end; ++row) {
        // The image that is to come holds what this row did.
        if (entry.block.entry[row] != views::Entry::new_feed && loader.awaits(entry.block.asset[row]))
          entry.block.drop(row, Outcome::duplicate);
      }
      apply_again(*views, entry.block, part, nowhere);
      rows.begin = part.end;
    }
  });
  loader.load_through(UINT64_MAX);
  return views;
}

Recovered restore_views(const Holdings& held, const views::Settings& some) {
  if (some.empty()) return {views_for(held, some)};
  const Inventory& inventory = held.inventory;
  std::size_t bad = 0;
  for (auto snapshot = inventory.snapshots.rbegin(); snapshot != inventory.snapshots.rend();
       ++snapshot, ++bad) {
    try {
      return {load_snapshot(held, *snapshot, some), true, bad};
    } catch (const BadSnapshot& error) {
      held.warn(fmt::format("{}; replaying the journal from an earlier point instead", error.what()));
    }
  }
  auto views = views_for(held, some);
  views::Sink nowhere;
  read_rows(held, 0, held.position, *views,
            [&](LogBlock& entry, views::Rows rows) { apply_again(*views, entry.block, rows, nowhere); });
  if (inventory.has_all_records()) return {std::move(views), true, bad};
  held.warn(fmt::format("{} has no sound snapshot, so the views lack the records that `retain` has removed",
                        held.folder.string()));
  return {std::move(views), false, bad};
}

class StampingRecorder final : public Recorder {
 public:
  StampingRecorder(const Schema& schema, Seqs last, const TickClock& clock)
      : Recorder(schema, schema.settings, last), clock_(&clock) {}

  void on_alert(views::Finding& finding) override {
    entry->add_stamp(finding.row, {clock_->to_wall_ns(finding.published_ticks), wall_clock_ns()});
    Recorder::on_alert(finding);
  }

  LogBlock* entry = nullptr;

 private:
  const TickClock* clock_;
};

void apply_and_record(ShardStore& store, views::Views& views, Recorder& recorder, LogBlock& entry,
                      views::Rows rows) {
  apply_again(views, entry.block, rows, recorder);
  Results results;
  recorder.take(recorder.mark(), entry, results);
  const ShardStore::Span span{&entry, rows};
  store.add({&span, 1}, std::move(results));
}

}  // namespace

Recovered recover(ShardStore& store, const views::Settings& some) {
  const Holdings held = store.holdings();
  Recovered recovered = restore_views(held, some);
  recovered.is_exact = recovered.is_exact && !store.journal().has_lost_rows();
  Recorder recorder(held.inventory.schema, some, held.seqs);
  read_rows(held, held.position, UINT64_MAX, *recovered.views, [&](LogBlock& entry, views::Rows rows) {
    apply_and_record(store, *recovered.views, recorder, entry, rows);
  });
  return recovered;
}

bool recover_log(ShardStore& store, views::Views& views, std::span<LogBlock* const> blocks,
                 const TickClock& clock) {
  const Holdings held = store.holdings();
  StampingRecorder recorder(held.inventory.schema, held.seqs, clock);
  Position end = held.position;
  std::vector<const LogBlock*> applied;
  for (LogBlock* entry : blocks) {
    if (entry->end() <= end) continue;
    if (entry->first != end) break;
    recorder.entry = entry;
    apply_and_record(store, views, recorder, *entry, entry->rows());
    applied.push_back(entry);
    end = entry->end();
  }
  for (std::span rest(applied); !rest.empty(); rest = rest.subspan(std::min(rest.size(), max_frame_blocks)))
    store.journal().append(rest.first(std::min(rest.size(), max_frame_blocks)));
  reach(Step::log_replayed);
  return blocks.empty() || blocks.back()->end() <= end;
}

}  // namespace tapeline::store
