#include <ctime>
#include <functional>

#include "tests/engine/views/candle_stream_model.hpp"
#include "tests/engine/views/rig.hpp"
#include "tests/model/admission_model.hpp"
#include "tests/model/candle_model.hpp"
#include "tests/model/candle_scenario.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using views::Interval;
using Figures = std::vector<double>;
using Revisions = std::vector<std::uint32_t>;

views::Settings candles_of(std::initializer_list<const char*> intervals, std::int64_t lateness_ns = hour_ns) {
  views::CandleSettings view{.intervals = {}, .lateness_ns = lateness_ns};
  for (const char* name : intervals) view.intervals.push_back(Interval::parse(name));
  return {.candles = {view}};
}

Figures ohlcv(const Candle& candle) {
  return {candle.open, candle.high, candle.low, candle.close, candle.volume};
}

// Holds one interval of one asset to the models, in a rig that has all the others too.
void require_model_stream(const CandleScenario& scenario, const Interval& interval, Random& random) {
  const std::string asset = "A0";
  Rig rig({.candles = {scenario.view}});
  CandleStreamModel model(scenario.view, interval, scenario.records);
  std::vector<CandleStreamModel::Publication> publications;
  std::map<std::int64_t, Candle> last_words;
  const auto is_watched = [&](const Candle& candle) {
    return candle.asset == asset && candle.interval == interval.name;
  };

  for (const Record& record : accepted(scenario.records)) {
    rig.feed({record});
    if (record.asset == asset) model.add(record);
    if (random.chance(0.03)) {
      const std::int64_t time_ns = record.time_ns + random.between(0, usual_length_ns(interval));
      rig.pass_silence(asset, time_ns);
      model.pass_silence(time_ns);
    }
    for (const Candle& candle : std::exchange(rig.results.candles, {})) {
      if (!is_watched(candle)) continue;
      publications.emplace_back(candle.start_ns, candle.revision);
      last_words[candle.start_ns] = candle;
    }
    if (publications.size() != model.publications.size()) break;  // too early or too late
  }
  REQUIRE(publications == model.publications);

  std::vector<Candle> candles = rig.forming();
  std::erase_if(candles, std::not_fn(is_watched));
  for (const auto& [start_ns, candle] : last_words) {
    if (!model.is_empty(start_ns)) candles.push_back(candle);
  }
  views::CandleSettings view = scenario.view;
  view.intervals = {interval};
  REQUIRE(fault_in_candles(model.in_time, candles, view) == no_fault);
}

TEST_CASE("candles close and are revised exactly when the model says, and end with its values") {
  for (const std::uint64_t seed : seeds(114)) {
    Random random(seed);
    const CandleScenario scenario =
        random_candle_scenario(seed, random.pick({0, 600}), random.pick({30, 900}));
    for (const Interval& interval : scenario.view.intervals) {
      CAPTURE(seed, interval.name);
      require_model_stream(scenario, interval, random);
    }
  }
}

TEST_CASE("a candle closes when its own asset's time reaches its end, and empty buckets yield none") {
  Rig rig(candles_of({"1m"}));
  Record other = trade(900, 1);
  other.asset = "other";
  CHECK(
      rig.feed({trade(1, 10, 1), trade(2, 14, 2), trade(59, 6, 1), other, trade(60, {}, 5)}).candles.empty());
  const auto& candles = rig.feed({trade(60, 7), trade(600, 8)}).candles;
  REQUIRE(each(candles, &Candle::start_ns) == std::vector{opening_ns, opening_ns + minute_ns});
  CHECK(ohlcv(candles[0]) == Figures{10, 14, 6, 6, 4});
  CHECK(candles[0].vwap == 11);
  CHECK(candles[0].trades == 3U);
  CHECK(candles[0].revision == 0);
}

TEST_CASE("arrival order breaks ties in time, and prices may be negative") {
  Rig rig(candles_of({"1m"}));
  rig.feed({trade(10, -1), trade(10, -2), trade(5, -4), trade(5, -9), trade(10, -3), trade(7, -5)});
  CHECK(ohlcv(rig.forming().at(0)) == Figures{-4, -1, -9, -3, 6});
}

TEST_CASE("a candle with no volume has no vwap") {
  Rig rig(candles_of({"1m"}));
  rig.feed({trade(0, 5, 0), trade(1, 6, {})});
  CHECK(ohlcv(rig.forming().at(0)) == Figures{5, 6, 5, 6, 0});
  CHECK_FALSE(rig.forming().at(0).vwap.has_value());
}

TEST_CASE("small amounts are not lost beside a large one") {
  Rig rig(candles_of({"1m"}));
  rig.feed({trade(1, 1, 1e16)});
  rig.feed(Records(500, trade(2, 1, 1)));
  rig.feed(Records(500, trade(0, 1, 1)));
  CHECK(rig.forming().at(0).volume == 1e16 + 1'000);
}

TEST_CASE("silence closes a candle once, after the grace, and one closed too early is revised") {
  Rig rig(candles_of({"1m", "4h"}));
  rig.feed({trade(10, 5)});
  const std::int64_t due_ns = opening_ns + 62 * second_ns;
  CHECK(rig.views.candles().next_silent_close_ns(0) == due_ns);
  rig.pass_silence("X", due_ns - 1);
  CHECK(rig.results.candles.empty());
  rig.pass_silence("X", due_ns);
  CHECK(rig.results.candles.size() == 1);
  CHECK(rig.views.candles().next_silent_close_ns(0) == at("2024-05-01 12:00:02"));

  rig.pass_silence("X", due_ns + 1);
  const auto& candles = rig.feed({trade(20, 6), trade(60, 7)}).candles;
  CHECK(each(candles, &Candle::revision) == Revisions{0, 1});
  CHECK(each(candles, &Candle::close) == Figures{5, 6});
}

TEST_CASE("a late trade revises its candle within the lateness, and is handed to storage after it") {
  Rig rig(candles_of({"1m"}, 2 * minute_ns));
  rig.feed({trade(30, 10), trade(179, 1), trade(5, 8), trade(6, 9)});
  CHECK(rig.results.stale.empty());
  rig.feed({trade(180, 1), trade(7, 99)});
  CHECK(each(rig.results.candles, &Candle::revision) == Revisions{0, 1, 2, 0});
  CHECK(ohlcv(rig.results.candles.at(2)) == Figures{8, 10, 8, 10, 3});
  CHECK(rig.results.stale == std::vector<views::CandleKey>{{opening_ns, 0, 0}});
}

TEST_CASE("a late trade in an empty bucket makes a closed candle at once") {
  Rig rig(candles_of({"1m"}));
  const auto& candles = rig.feed({trade(300, 1), trade(70, 2)}).candles;
  CHECK(each(candles, &Candle::start_ns) == std::vector{opening_ns + minute_ns});
  CHECK(each(candles, &Candle::revision) == Revisions{0});
}

TEST_CASE("a replaced bar can lower the high, and an identical one changes nothing") {
  Rig rig(candles_of({"5m"}));
  const Records bars{bar(0, 60, 10, 1), bar(60, 60, 50, 2), bar(120, 60, 20, 4), bar(300, 60, 1)};
  rig.feed(bars);
  CHECK(rig.feed(bars).candles.size() == 1);
  const auto& candles = rig.feed({bar(60, 60, 15, 8)}).candles;
  REQUIRE(each(candles, &Candle::revision) == Revisions{0, 1});
  CHECK(ohlcv(candles[0]) == Figures{10, 50, 10, 20, 7});
  CHECK(ohlcv(candles[1]) == Figures{10, 20, 10, 20, 13});
}

TEST_CASE("a bar goes whole into the bucket of its start, in intervals at least as long as itself") {
  Rig rig(candles_of({"1m", "5m", "1h"}));
  rig.feed({bar(240, 300, 7, 3)});
  CHECK(each(rig.forming(), &Candle::interval) == std::vector{Name("5m"), Name("1h")});
  CHECK(each(rig.forming(), &Candle::start_ns) == std::vector{opening_ns, opening_ns});
  CHECK(each(rig.forming(), &Candle::volume) == Figures{3, 3});
}

TEST_CASE("old bars, and bars that come newest first, cost about as much as bars in order") {
  constexpr int count = 30'000;
  Rig rig(candles_of({"1d"}));
  const auto processor_time_for = [&](std::int64_t first_second, std::int64_t direction) {
    Records bars;
    for (int index = 0; index < count; ++index)
      bars.push_back(bar(first_second + direction * index, 1, index));
    const std::clock_t before = std::clock();
    rig.feed(bars);
    return std::clock() - before;
  };
  // Moving all the forming candle's bars to make room for each takes a thousand times as long.
  const std::clock_t limit = 50 * processor_time_for(0, 1);
  CHECK(processor_time_for(-1, -1) < limit);
  CHECK(processor_time_for(-5 * 86'400, 1) < limit);
  CHECK(ohlcv(rig.forming().at(0)) == Figures{count - 1, count - 1, 0, count - 1, 2 * count});
  CHECK(rig.results.stale.size() == count);
}

TEST_CASE("a bar of 31 days fits a month, but not four weeks") {
  Rig rig(candles_of({"4w", "1mo"}));
  rig.feed({bar(0, 31 * 86'400, 7)});
  CHECK(each(rig.forming(), &Candle::interval) == std::vector{Name("1mo")});
}

TEST_CASE("bars and then trades share a candle, which has no vwap or trade count") {
  Rig rig(candles_of({"1h"}));
  rig.feed({bar(0, 60, 10, 5), trade(60, 12, 1), trade(61, 11, 1), bar(0, 60, 9, 4)});
  const Candle candle = rig.forming().at(0);
  CHECK(ohlcv(candle) == Figures{9, 12, 9, 11, 6});
  CHECK_FALSE(candle.vwap.has_value());
  CHECK_FALSE(candle.trades.has_value());
}

}  // namespace
}  // namespace tapeline::testing
