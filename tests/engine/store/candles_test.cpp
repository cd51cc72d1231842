#include "tests/engine/store/rig.hpp"
#include "tests/model/admission_model.hpp"
#include "tests/model/candle_scenario.hpp"
#include "tests/model/clock_changes.hpp"
#include "tests/model/clock_walk.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

runtime::Config config_of(views::CandleSettings view) {
  view.grace_ns = day_ns;
  return {.views = {.candles = {view}}, .max_future_ns = 36'500 * day_ns};
}

views::CandleSettings with_intervals(views::CandleSettings view, std::initializer_list<const char*> names) {
  view.intervals.clear();
  for (const char* name : names) view.intervals.push_back(views::Interval::parse(name));
  return view;
}

// An engine takes these for a mistake in the unit.
Records without_january_1970(const Records& records) {
  return only(records, [](const Record& one) { return one.time_ns < 0 || one.time_ns >= february_1970_ns; });
}

TEST_CASE("late trades and replaced bars of any age make the stored candle right") {
  const std::uint64_t seed = GENERATE(from_range(seeds(clock_changes.size())));
  CAPTURE(seed);
  const auto [view, scenario] = random_candle_scenario(seed, 500, seed % 4 == 0 ? 0 : 500);
  const Records published = without_january_1970(scenario);
  StoreRig rig(config_of(view), seed % 5 == 0 ? 2 : 1);
  rig.feed_across_restarts(published, seed % 3 == 0 ? 3 : 1);
  const std::vector<Candle> candles = rig.ask<Candle>();
  CHECK(fault_in_stored_candles(accepted(published), candles, view) == no_fault);
  rig.stop();
  CHECK(mismatch(rig.ask<Candle>(), candles) == no_fault);
  CHECK(mismatch(history_of<Candle>(rig.directory(), 0), of_shard(rig.live_candles, 0)) == no_fault);
}

TEST_CASE("a roll-up is the candle that a view with its interval would have") {
  const std::uint64_t seed = GENERATE(from_range(seeds(clock_changes.size())));
  const ClockChange change = clock_changes.at(seed % clock_changes.size());
  Random random(seed);
  const views::CandleSettings view{.tz = change.zone,
                                   .offset_ns = random.pick({0L, 0L, 570 * minute_ns, -7 * hour_ns})};
  CAPTURE(seed, view.tz, view.offset_ns);
  Market market{.records = 600,
                .start_ns = at(change.time) - random.between(3, 20) * day_ns,
                .mean_step_ns = 20 * minute_ns,
                .tick_ns = 15 * minute_ns,
                .gap_share = 0,
                .latest_ns = 40 * day_ns};
  Records published = random_bars(seed, market);
  market.start_ns += 8 * day_ns;
  market.records = 1'200;
  std::ranges::copy(random_trades(seed, market), std::back_inserter(published));
  published = without_january_1970(published);

  runtime::Config config = config_of(with_intervals(view, {"1h"}));
  for (const auto& stored : {"4h", "1d"}) {
    config.views.candles.push_back(config_of(with_intervals(view, {stored})).views.candles[0]);
    config.views.candles.back().name = stored;
  }
  StoreRig rig(config);
  rig.feed_across_restarts(published, seed % 6 == 0 ? 2 : 1);
  const Records records = accepted(published);
  for (const char* interval : {"2h", "7h", "8h", "1d", "3d", "1w", "2w", "1mo", "3mo"}) {
    const std::vector<Candle> candles = rig.ask<Candle>({.interval = interval});
    const std::int64_t length_ns = usual_length_ns(views::Interval::parse(interval));
    for (const views::CandleSettings& stored : config.views.candles) {
      CAPTURE(interval, stored.name);
      if (length_ns % usual_length_ns(stored.intervals[0]) == 0) {
        CHECK(fault_in_stored_candles(records, candles, with_intervals(stored, {interval})) == no_fault);
      } else {
        CHECK(only(candles, [&](const Candle& candle) { return candle.view == stored.name; }).empty());
      }
    }
  }
}

TEST_CASE("an interval whose buckets cut through the stored ones is refused") {
  const auto [stored, wanted] = GENERATE(table<const char*, const char*>(
      {{"4h", "6h"}, {"4h", "1h"}, {"1d", "12h"}, {"2d", "1w"}, {"7d", "1w"}, {"1w", "14d"}, {"1w", "1mo"}}));
  const StoreRig rig(config_of(with_intervals({}, {stored})));
  CHECK_THROWS_AS(rig.ask_engine<Candle>({.interval = wanted}), UsageError);
}

TEST_CASE("history that is loaded newest year first, then corrected, gives the right candles") {
  const views::CandleSettings view = with_intervals({.tz = "America/New_York"}, {"4h", "1d", "1mo"});
  StoreRig rig(config_of(view), 2);
  Records records;
  for (const char* year : {"2022", "2021", "2020", "2021"}) {
    const Records bars = random_bars(records.size(), {.records = 4'000,
                                                      .start_ns = at(year + std::string("-01-01 00:00:00")),
                                                      .mean_step_ns = 2 * hour_ns,
                                                      .tick_ns = hour_ns,
                                                      .gap_share = 0});
    rig.feed(bars);
    records.insert(records.end(), bars.begin(), bars.end());
    CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), view) == no_fault);
    rig.restart();
  }
  CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), view) == no_fault);
}

TEST_CASE("a bar that is replaced by a longer one leaves the candles that are too short for it") {
  const views::CandleSettings view = with_intervals({}, {"1m", "1h"});
  const std::int64_t lateness_ns = GENERATE(0L, 5 * minute_ns, 9 * day_ns);
  StoreRig rig(config_of(view));
  Records records{bar_at(midnight_ns, 10, minute_ns), bar_at(midnight_ns + lateness_ns, 20, minute_ns)};
  rig.feed(records);
  for (const std::int64_t length_ns : {hour_ns, day_ns, minute_ns}) {
    records.push_back(bar_at(midnight_ns, 30, length_ns));
    rig.feed({&records.back(), 1});
    CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), view) == no_fault);
    rig.restart();
  }
}

TEST_CASE("a late bar reaches the end of a day that a change of the clocks has made far longer") {
  const views::CandleSettings view = with_intervals({.tz = "Pacific/Kwajalein"}, {"1d"});
  const std::int64_t change_ns = at("1969-09-30 13:00:00");
  const Records records{bar_at(change_ns + 9 * day_ns, 10), bar_at(change_ns + 20 * hour_ns, 20)};
  StoreRig rig(config_of(view));
  rig.feed_across_restarts(records, 2);
  CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), view) == no_fault);
}

TEST_CASE("a roll-up closes with its last part, also when that closes in silence on a day of 25 hours") {
  runtime::Config config = config_of(with_intervals({.tz = "America/New_York"}, {"1d"}));
  config.views.candles[0].grace_ns = 0;
  StoreRig rig(config);
  close_in_silence(rig, {at("2024-11-04 05:00:00") - 1, "X", 1, 1});  // the end of a Sunday
  rig.stop();
  CHECK(rig.ask<Candle>({.interval = "1w"}).at(0).closed);
  CHECK_FALSE(rig.ask<Candle>({.interval = "1mo"}).at(0).closed);
}

}  // namespace
}  // namespace tapeline::testing
