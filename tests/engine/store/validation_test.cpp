// Files whose checksums are right, with numbers that no engine could have written.
#include "engine/store/directory.hpp"
#include "engine/store/shard_store.hpp"
#include "tests/engine/store/rig.hpp"
#include "tests/support/catch.hpp"
#include "tools/backtest/backtest.hpp"

namespace tapeline::testing {
namespace {

using store::Manifest;

store::Path folder_after_feed(StoreRig& rig) {
  rig.start(config_with());
  rig.feed(random_trades(1, {.records = 20}));
  rig.stop();
  return store::shard_folder(rig.directory(), 0);
}

views::Settings& settings_of(Manifest& manifest) { return manifest.inventory.schema.settings; }

TEST_CASE("a manifest restored without its files is refused, and a removed table is given up") {
  namespace fs = std::filesystem;
  StoreRig rig;
  const store::Path folder = folder_after_feed(rig);
  fs::copy_file(folder / "manifest", folder / "old");
  rig.restart();
  rig.feed(random_trades(2, {.records = 500}));
  rig.stop();
  fs::rename(folder / "manifest", folder / "new");
  fs::rename(folder / "old", folder / "manifest");
  CHECK_THROWS_WITH(rig.restart(), ContainsSubstring("restore the whole directory"));
  REQUIRE(rig.count_files("alerts-") == 1);

  fs::rename(folder / "new", folder / "manifest");
  for (const auto& file : fs::directory_iterator(folder)) {
    if (file.path().filename().string().starts_with("alerts-")) fs::remove(file);
  }
  rig.restart();
  CHECK(rig.ask_engine<Alert>().empty());
  CHECK_FALSE(rig.ask_engine<Candle>().empty());
}

TEST_CASE("a manifest with a setting or a number out of range is reported as corrupt") {
  StoreRig rig;
  const store::Path path = folder_after_feed(rig) / "manifest";
  const auto sound = store::FrameReader(path, store::FileKind::manifest).read(Manifest::decode);
  int count = 0;
  for (const auto spoil : std::initializer_list<void (*)(Manifest&)>{
           [](Manifest& it) { settings_of(it).outliers[0].rule.quantile.denominator = 0; },
           [](Manifest& it) { settings_of(it).outliers[0].rule_by_asset["A0"].days = 0; },
           [](Manifest& it) { settings_of(it).outliers[0].name = "unlisted"; },
           [](Manifest& it) { settings_of(it).candles[0].intervals[0].count = 0; },
           [](Manifest& it) { settings_of(it).candles[0].grace_ns = INT64_MAX; },
           [](Manifest& it) { settings_of(it).averages[0].last = 0; },
           [](Manifest& it) { it.inventory.schema.series.pop_back(); },
           [](Manifest& it) { it.inventory.schema.series[0].interval.name = "1y"; },
           [](Manifest& it) { it.inventory.candles[0].times.least = INT64_MIN; },
           [](Manifest& it) { ++it.inventory.candles[0].times.least; },
           [](Manifest& it) { it.progress.ledger.assets[0].resize(max_asset_bytes + 1); },
           [](Manifest& it) { it.progress.ledger.feeds.back().session.assets.at(0) = 99; }}) {
    CAPTURE(++count);
    Manifest manifest = sound;
    spoil(manifest);
    store::write_file(path, store::FileKind::manifest, manifest);
    CHECK_THROWS_AS(rig.ask<Candle>(), store::Damaged);
  }
}

TEST_CASE("a journal with a record that could not have been admitted is reported as corrupt") {
  const auto add = GENERATE(
      as<void (*)(views::BlockWriter&)>(),
      [](views::BlockWriter& to) { to.add_trade(0, 0, {.time_ns = INT64_MAX, .price = 1, .amount = 1}); },
      [](views::BlockWriter& to) { to.add_trade(0, 0, {.time_ns = midnight_ns, .amount = -1}); },
      [](views::BlockWriter& to) { to.add_bar(0, 0, {.time_ns = midnight_ns, .length_ns = INT64_MAX}); },
      [](views::BlockWriter& to) { to.add_silence(0, INT64_MIN); });
  StoreRig rig;
  store::ShardStore shard(folder_after_feed(rig), {});
  const auto entry = std::make_unique<store::LogBlock>();
  entry->start(shard.position());
  views::BlockWriter writer(entry->block);
  add(writer);
  entry->row_count = 1;
  shard.journal().append(std::array<const store::LogBlock*, 1>{entry.get()});
  CHECK_THROWS_AS(rig.ask<Candle>(), store::Damaged);

  // Once a manifest covers the row, recovery no longer reads it.
  shard.add(std::array{store::ShardStore::Span{entry.get(), entry->rows()}}, {});
  shard.journal().close_segment();
  shard.commit();
  CHECK_THROWS_AS(backtest::find_candles(backtest::history_in(rig.directory(), {}),
                                         views::Settings::defaults(), [](const Candle&) {}),
                  store::Damaged);
}

}  // namespace
}  // namespace tapeline::testing
