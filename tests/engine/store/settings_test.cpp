// An engine that starts on a data directory with other settings than the last one had.
#include "tests/engine/store/rig.hpp"
#include "tests/model/admission_model.hpp"
#include "tests/model/candle_scenario.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using runtime::Config;

Records market_for(std::uint64_t seed) {
  return random_trades(seed, {.records = 2'400, .mean_step_ns = 15 * minute_ns, .latest_ns = 9 * day_ns});
}

// Without what depends on when, and after which others, they were published.
std::vector<Alert> unnumbered(std::span<const Alert> numbered) {
  std::vector alerts(numbered.begin(), numbered.end());
  for (Alert& alert : alerts) {
    alert.seq = 0;
    alert.published_at_ns = alert.detected_at_ns = 0;
  }
  std::ranges::stable_sort(alerts, {}, &Alert::shard);
  return alerts;
}

std::vector<Candle> unnumbered(std::vector<Candle> candles) {
  for (Candle& candle : candles) candle.seq = 0;
  return candles;
}

// What an engine that always had the settings makes of the present, after the past.
struct Reference {
  Reference(const Config& config, std::size_t shards, std::span<const Record> past,
            std::span<const Record> present) {
    StoreRig rig(config, shards);
    rig.feed(past);
    rig.live_alerts.clear();
    rig.live_candles.clear();
    rig.feed(present);
    alerts = unnumbered(rig.live_alerts);
    for (std::uint32_t shard = 0; shard < shards; ++shard)
      candles.push_back(unnumbered(of_shard(rig.live_candles, shard)));
    thresholds = rig.ask<Threshold>();
    averages = rig.ask<Average>();
  }

  std::vector<Alert> alerts;
  std::vector<std::vector<Candle>> candles;  // by shard
  std::vector<Threshold> thresholds;
  std::vector<Average> averages;
};

struct Change {
  const char* name;
  void (*make)(views::Settings&);
};

constexpr auto changes = std::to_array<Change>({
    {"quantile",
     [](views::Settings& to) {
       to.outliers[0].rule.quantile = {1, 2};
     }},
    {"longer window", [](views::Settings& to) { to.outliers[0].rule.days = 9; }},
    {"shorter window", [](views::Settings& to) { to.outliers[0].rule.days = 1; }},
    {"zones", [](views::Settings& to) { to.outliers[0].rule.tz = to.candles[0].tz = "Asia/Kathmandu"; }},
    {"fields",
     [](views::Settings& to) {
       to.outliers[0].rule.field = views::OutlierRule::Field::notional;
       to.averages[0].field = views::AverageSettings::Field::amount;
     }},
    {"one asset's window", [](views::Settings& to) { to.outliers[0].rule_by_asset["A1"] = {.days = 9}; }},
    {"interval", [](views::Settings& to) { to.candles[0].intervals[0] = views::Interval::parse("1d"); }},
    {"offset", [](views::Settings& to) { to.candles[0].offset_ns = 570 * minute_ns; }},
    {"last", [](views::Settings& to) { to.averages[0].last = 300; }},
    {"new views in front",
     [](views::Settings& to) {
       to.outliers.insert(to.outliers.begin(), {"week", {.quantile = {8, 10}, .days = 7}});
       to.candles.insert(to.candles.begin(), {.name = "again", .grace_ns = day_ns});
       to.averages.insert(to.averages.begin(), {.name = "long", .last = 50, .weighted = true});
     }},
});

TEST_CASE("after a change of settings an engine goes on like one that always had them") {
  const std::uint64_t seed = GENERATE(from_range(seeds(changes.size())));
  const Change change = changes.at(seed % changes.size());
  const std::size_t shards = seed % 3 == 0 ? 2 : 1;
  CAPTURE(seed, change.name, shards);
  const Config before = config_with({{"quantile", "0.9"}, {"days", "3"}, {"intervals", "15m,4h"}});
  Config after = before;
  change.make(after.views);
  const Records records = market_for(seed);
  const auto past = std::span(records).first(1'800);
  const auto present = std::span(records).subspan(past.size());
  const Reference always(after, shards, past, present);

  StoreRig rig(before, shards);
  rig.feed(past);
  const std::vector<Alert> past_alerts = rig.ask<Alert>();
  const std::int64_t past_candles = std::ssize(rig.live_candles);
  rig.start(after);
  CHECK(mismatch(rig.ask<Alert>(), past_alerts) == no_fault);

  rig.feed_across_restarts(present, 1 + seed % 2);
  CHECK(mismatch(unnumbered(std::span(rig.live_alerts).subspan(past_alerts.size())), always.alerts) ==
        no_fault);
  CHECK(mismatch(rig.ask<Threshold>(), always.thresholds) == no_fault);
  CHECK(mismatch(rig.ask<Average>(), always.averages) == no_fault);
  for (const views::CandleSettings& view : after.views.candles)
    CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), view) == no_fault);

  CHECK((is_dense(rig.live_alerts) && is_dense(rig.live_candles)));
  const std::vector present_candles(rig.live_candles.begin() + past_candles, rig.live_candles.end());
  for (std::uint32_t shard = 0; shard < shards; ++shard) {
    CHECK(mismatch(unnumbered(of_shard(present_candles, shard)), always.candles[shard]) == no_fault);
    CHECK(mismatch(history_of<Alert>(rig.directory(), shard), of_shard(rig.live_alerts, shard)) == no_fault);
    CHECK(mismatch(history_of<Candle>(rig.directory(), shard), of_shard(rig.live_candles, shard)) ==
          no_fault);
  }
}

TEST_CASE("a changed quantile needs none of the trades") {
  const Records records = market_for(1);
  const auto past = std::span(records).first(1'800);
  const auto present = std::span(records).subspan(past.size());
  const Config after = config_with({{"quantile", "0.7"}});
  const Reference always(after, 1, past, present);

  Config before = config_with();
  before.retention.trades_ns = day_ns;
  StoreRig rig(before);
  rig.feed(past);
  rig.stop();
  REQUIRE(rig.ask<StoredTrade>().empty());
  rig.live_alerts.clear();
  rig.start(after);
  rig.feed(present);
  CHECK(mismatch(unnumbered(rig.live_alerts), always.alerts) == no_fault);
  CHECK(fault_in_thresholds(records, rig.ask<Threshold>(), after.views.outliers[0]) == no_fault);
}

TEST_CASE("views that come and go have no gap, and count nothing twice") {
  const std::uint64_t seed = GENERATE(from_range(seeds(4)));
  CAPTURE(seed);
  Random random(seed);
  // Every 19th scenario lies in January 1970, which an engine refuses.
  auto [view, published] = random_candle_scenario(19 * seed + 1 + seed % 4, 400, 600);
  view.grace_ns = day_ns;
  Config all{.views = {{views::OutlierSettings{}}, {view}, {views::AverageSettings{}}},
             .max_future_ns = 36'500 * day_ns};
  StoreRig rig;
  for (std::size_t part = 0; part < 5; ++part) {
    Config some = all;
    if (random.chance(0.5)) some.views.outliers.clear();
    views::CandleSettings& candles = some.views.candles[0];
    candles.lateness_ns = random.pick({view.lateness_ns, 0L, 30 * day_ns});
    std::erase_if(candles.intervals, [&](const views::Interval&) { return random.chance(0.4); });
    if (candles.intervals.empty()) some.views.candles.clear();
    rig.start(some);
    rig.feed(std::span(published).subspan(200 * part, 200));
  }
  rig.start(all);
  const Records records = accepted(published);
  CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), view) == no_fault);
  CHECK(fault_in_thresholds(records, rig.ask<Threshold>(), all.views.outliers[0]) == no_fault);
  CHECK(mismatch(rig.ask<Alert>(), rig.live_alerts) == no_fault);
  CHECK((is_dense(rig.live_alerts) && is_dense(rig.live_candles)));
}

Config hourly(std::int64_t grace_ns) {
  Config config = config_with({{"intervals", "1h"}});
  config.views.candles[0].grace_ns = grace_ns;
  return config;
}

TEST_CASE("the candle that was forming when its view was removed is there when the view is back") {
  const Records records{{midnight_ns + hour_ns - 1, "X", 1, 1}, {midnight_ns + 5 * hour_ns, "X", 2, 1}};
  Config first = hourly(day_ns);
  first.views.candles.push_back(
      {.name = "prompt", .intervals = {views::Interval::parse("1m")}, .grace_ns = 0});
  StoreRig rig(first);
  close_in_silence(rig, records[0]);  // so the journal has a silence, which a shorter grace will heed
  rig.start(config_with());
  rig.feed(std::span(records).last(1));
  const Config last = hourly(0);
  rig.start(last);
  CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), last.views.candles[0]) == no_fault);
}

TEST_CASE("a candle that had closed in silence forms again if its view is back with a longer grace") {
  const Records records{{midnight_ns + hour_ns - 1, "X", 1, 1}, {midnight_ns + 1, "X", 2, 1}};
  StoreRig rig(hourly(0));
  close_in_silence(rig, records[0]);
  rig.start(config_with());
  rig.feed({&records[1], 1});
  const Config last = hourly(day_ns);
  rig.start(last);
  CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), last.views.candles[0]) == no_fault);
}

}  // namespace
}  // namespace tapeline::testing
