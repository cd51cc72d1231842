#include "engine/store/rebuild.hpp"

#include "engine/store/candle_changes.hpp"
#include "engine/store/replay.hpp"
#include "engine/views/asset_image.hpp"
#include "engine/views/carry_over.hpp"

namespace tapeline::store {
namespace {

class PastRecorder final : public Recorder {
 public:
  using Recorder::Recorder;

  void on_alert(views::Finding& /*finding*/) override {}
};

std::unique_ptr<views::Views> build_from_journal(ShardStore& store, const views::Settings& missing) {
  const Holdings held = store.holdings();
  const Schema& schema = held.inventory.schema;
  if (!held.inventory.has_all_records())
    held.warn("a new view is built only from the records that `retain` has left");

  auto views = views_for(held, missing);
  PastRecorder recorder(schema, missing, {});
  read_rows(held, 0, held.position, *views, [&](LogBlock& entry, views::Rows rows) {
    views->apply(entry.block, rows, recorder);
    Results results;
    recorder.take(recorder.mark(), entry, results);
    // A series that was in use before has its candles up to then. That is always the end of a segment.
    std::erase_if(results.candles, [&](const StoredCandle& change) {
      return entry.first < schema.series[change.series].stored_until;
    });
    for (StoredCandle& change : results.candles) change.seq = 0;
    store.add({}, std::move(results));
    if (store.backlog() >= 1) store.write_tables();
  });
  return views;
}

// Or they would be lost if the series came back with a shorter grace, which closes them in the stored past.
void store_forming_of_removed(ShardStore& store, const views::Views& views,
                              const std::vector<std::uint32_t>& had) {
  const Schema schema = store.schema();
  const std::vector<std::uint32_t> kept = schema.series_of(schema.settings);
  Results results;
  for (std::uint32_t index = 0; index < had.size(); ++index) {
    if (std::ranges::count(kept, had[index]) != 0) continue;
    for (std::uint32_t asset = 0; asset < views.catalog().asset_count(); ++asset) {
      const auto parts = views.candles().forming(asset, index);
      if (!parts) continue;
      for_each_change({.time_ns = parts->key.start_ns, .asset = asset, .series = had[index]}, *parts,
                      [&](const StoredCandle& change) { results.candles.push_back(change); });
    }
  }
  store.add({}, std::move(results));
}

void carry_over(const views::Views& from, const views::Settings& settings, views::Views& to) {
  views::AssetImage image;
  ArchiveWriter out;
  for (std::uint32_t asset = 0; asset < from.catalog().asset_count(); ++asset) {
    from.freeze(asset, image);
    out.bytes.clear();
    image.write(out);
    image.clear();
    ArchiveReader in(out.bytes);
    to.load(asset, in, settings);
  }
}

}  // namespace

views::Settings views_to_build(const ShardStore& store, const views::Settings& wanted) {
  return views::missing_from(store.schema().settings, wanted);
}

std::unique_ptr<views::Views> change_views(ShardStore& store, const views::Views& recovered,
                                           const views::Settings& wanted) {
  const views::Settings had = store.schema().settings;
  const views::Settings missing = views_to_build(store, wanted);
  const std::vector<std::uint32_t> series_had = store.schema().series_of(had);
  store.change_settings(wanted);
  store_forming_of_removed(store, recovered, series_had);

  auto views = views_for(store.holdings(), wanted);
  carry_over(recovered, had, *views);
  if (!missing.empty() && store.journal().end() != 0)
    carry_over(*build_from_journal(store, missing), missing, *views);
  return views;
}

}  // namespace tapeline::store
