// Loading images into views whose settings have changed.
#include "engine/views/carry_over.hpp"

#include <algorithm>
#include <cmath>

#include "tests/engine/views/image_rig.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using views::Interval;
using views::Quantile;
using views::Settings;

// The new views as a restart makes them: from the old ones, and from history for what those lack.
void carry_over(Rig& rig, const Settings& had, const Settings& wanted, const Records& history) {
  Rig old(had);
  const std::vector<Outcome> outcomes = old.feed(history).outcomes;
  load_all(rig, old, had);

  Records stored;
  for (std::size_t index = 0; index < history.size(); ++index) {
    if (outcomes[index] == Outcome::applied) stored.emplace_back(history[index]).trade_id.reset();
  }
  const Settings missing = views::missing_from(had, wanted);
  Rig rebuilt(missing);
  rebuilt.feed(stored);
  load_all(rig, rebuilt, missing);
}

// What follows a change of settings at a random point, and what views that always had them give.
std::pair<Results, Results> change_midway(std::uint64_t seed, const Scenario& before,
                                          const Settings& wanted) {
  const std::int64_t size = std::ssize(before.records);
  const std::int64_t cut = Random(seed).between(1, seed % 2 == 0 ? size : size / 7);
  const Records history = slice(before.records, 0, cut);
  Rig changed(wanted);
  carry_over(changed, before.settings, wanted, history);
  Rig always(wanted);
  always.feed(history);
  const Records rest = slice(before.records, cut, size);
  return {results_of(changed, rest), results_of(always, rest)};
}

// A run that was folded early is summed in another order.
void require_nearly_equal(std::vector<Candle> candles, const std::vector<Candle>& expected) {
  REQUIRE(candles.size() == expected.size());
  const auto forgive = [](double& sum, double other) {
    if (std::abs(sum - other) <= 1e-14 * std::abs(other)) sum = other;
  };
  for (std::size_t index = 0; index < candles.size(); ++index) {
    forgive(candles[index].volume, expected[index].volume);
    if (candles[index].vwap) forgive(*candles[index].vwap, expected[index].vwap.value_or(0));
  }
  REQUIRE(candles == expected);
}

TEST_CASE("a new name, quantile or minimum needs no rebuild, and gives what it always would have") {
  for (const std::uint64_t seed : seeds(20)) {
    CAPTURE(seed);
    Random random(seed);
    const Scenario before = random_scenario(seed);
    Settings wanted = before.settings;
    std::ranges::reverse(wanted.outliers);
    std::ranges::reverse(wanted.averages);
    wanted.outliers.push_back({"third"});
    wanted.averages[0].name = "renamed";
    for (views::OutlierSettings& view : wanted.outliers) {
      view.name += '2';
      view.rule.quantile = Quantile::parse(random.pick({"0.001", "0.5", "0.9", "0.999999"}));
      view.rule.min_trades = random.pick({1, 50});
    }
    REQUIRE(views::missing_from(before.settings, wanted).empty());
    const auto [changed, always] = change_midway(seed, before, wanted);
    REQUIRE(changed == always);
  }
}

TEST_CASE("views and intervals that were added or removed give what they always would have") {
  for (const std::uint64_t seed : seeds(60)) {
    CAPTURE(seed);
    Random random(seed);
    const Scenario before = random_scenario(seed);
    Settings wanted = before.settings;
    auto& intervals = wanted.candles[0].intervals;
    if (random.chance(0.5)) intervals.insert(intervals.begin(), Interval::parse(random.pick({"20m", "2d"})));
    if (random.chance(0.5) && intervals.size() > 1) intervals.pop_back();
    if (random.chance(0.3)) wanted.candles[1].offset_ns = hour_ns;
    if (random.chance(0.3)) wanted.candles.erase(wanted.candles.begin() + random.between(0, 1));
    if (random.chance(0.5)) wanted.outliers[0].rule_by_asset["A1"].days = 3;
    if (random.chance(0.5)) wanted.outliers[1].rule.tz = "Asia/Tokyo";
    if (random.chance(0.2)) wanted.outliers.clear();
    if (random.chance(0.5)) wanted.averages[0].last = 7;
    if (random.chance(0.5)) wanted.averages.pop_back();

    const auto [changed, always] = change_midway(seed, before, wanted);
    REQUIRE(changed.outcomes == always.outcomes);
    REQUIRE(changed.alerts == always.alerts);
    REQUIRE(changed.averages == always.averages);
    require_nearly_equal(changed.candles, always.candles);
  }
}

TEST_CASE("with a longer lateness, what is published is whole") {
  for (const std::uint64_t seed : seeds(40)) {
    CAPTURE(seed);
    const Scenario before = random_scenario(seed);
    Settings wanted = before.settings;
    for (views::CandleSettings& view : wanted.candles) view.lateness_ns += 30 * day_ns;
    const auto [changed, always] = change_midway(seed, before, wanted);
    // Candles that had been let go are left out, and the rest are the same.
    auto next = always.candles.begin();
    for (const Candle& candle : changed.candles) {
      next = std::find(next, always.candles.end(), candle);
      REQUIRE(next++ != always.candles.end());
    }
    REQUIRE(changed.candles.size() + changed.stale.size() >= always.candles.size());
  }
}

TEST_CASE("a candle that was let go stays stale under a longer lateness, through another restart") {
  const Settings had{.candles = {{.intervals = {Interval::parse("1m")}, .lateness_ns = minute_ns}}};
  Settings wanted = had;
  wanted.candles[0].lateness_ns = day_ns;
  const bool bars = GENERATE(false, true);
  const auto record = [&](std::int64_t second) { return bars ? bar(second, 1, 5) : trade(second, 5); };
  Rig first(wanted);
  carry_over(first, had, wanted, {record(0), record(550), record(600)});
  Rig second(wanted);
  load_all(second, first, wanted);
  for (Rig* rig : {&first, &second}) {
    const Results results = rig->feed({record(1), record(3'000), record(2), record(551)});
    CHECK(each(results.stale, &views::CandleKey::start_ns) == std::vector{opening_ns, opening_ns});
    CHECK(each(results.candles, &Candle::volume) == std::vector{1.0, 2.0});
    CHECK(each(results.candles, &Candle::revision) == std::vector{0U, 1U});
  }
}

TEST_CASE("a second image changes nothing that the first has filled") {
  const Settings settings = Settings::defaults();
  Record with_id = trade(70, 3);
  with_id.trade_id = 7;
  Rig first(settings);
  first.feed({bar(0, 60, 1), with_id, trade(71, 4)});
  Rig other(settings);
  other.feed({trade(500, 9)});
  Rig rig(settings);
  load_all(rig, first, settings);
  const std::string before = image_of(rig);
  load_all(rig, other, settings);
  load_image(rig, "X", bytes_of({}), settings);
  CHECK((image_of(rig) == before));
}

TEST_CASE("a view is missing if any asset would find no state for it") {
  const auto is_missing = [](const std::vector<views::OutlierSettings>& had,
                             const views::OutlierSettings& view) {
    return !views::missing_from({had}, {{view}}).empty();
  };
  const views::OutlierSettings usual;
  const views::OutlierSettings week{"week", {.days = 7}};
  const views::OutlierSettings mixed{"mixed", {}, {{"X", {.days = 7}}}};
  CHECK(is_missing({}, usual));
  CHECK(is_missing({usual}, week));
  CHECK(is_missing({usual}, mixed));
  CHECK(is_missing({mixed}, usual));
  CHECK_FALSE(is_missing({usual, week}, mixed));
  CHECK_FALSE(is_missing({mixed, {"other", {.days = 7}, {{"X", {}}}}}, usual));

  Settings wanted = Settings::defaults();
  wanted.candles[0].intervals.push_back(Interval::parse("1d"));
  wanted.candles[0].grace_ns = 0;
  wanted.candles.push_back({"other"});
  wanted.averages.push_back({.name = "weighted", .weighted = true});
  const Settings missing{.candles = {{.intervals = {Interval::parse("1d")}, .grace_ns = 0}, {"other"}},
                         .averages = {wanted.averages[1]}};
  CHECK(to_bytes(views::missing_from(Settings::defaults(), wanted)) == to_bytes(missing));
}

}  // namespace
}  // namespace tapeline::testing
