// What a running engine computes.
#include <algorithm>
#include <map>
#include <tuple>

#include "ipc/clock.hpp"
#include "ipc/layout.hpp"
#include "tests/engine/runtime/test_engine.hpp"
#include "tests/model/admission_model.hpp"
#include "tests/model/average_model.hpp"
#include "tests/model/candle_model.hpp"
#include "tests/model/market.hpp"
#include "tests/model/outlier_model.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using Catch::Matchers::Equals;
using CandleKey = std::tuple<std::string, std::string, std::int64_t>;

// What one engine said about some records.
struct Results {
  std::vector<Alert> alerts;
  std::vector<Candle> candles;               // closed ones and their revisions
  std::map<CandleKey, Candle> last_of_each;  // also of those still forming
  std::map<std::string, Average> averages;
  Counts counts;

  std::vector<Candle> final_candles() const {
    std::vector<Candle> all;
    for (const auto& [key, candle] : last_of_each) all.push_back(candle);
    return all;
  }
};

// Publishes the records in runs of random length, and waits for the engine after each.
Results results_of(const Records& records, const runtime::Config& config, std::size_t shards,
                   std::int64_t longest_run) {
  const TestEngine engine(config, shards);
  auto alerts = engine.subscriber<Alert>();
  auto candles = engine.subscriber<Candle>();
  Producer producer = engine.producer();
  Results results;
  Random random(shards);
  for (std::span<const Record> rest = records; !rest.empty();) {
    const auto run = rest.first(std::min(std::ssize(rest), random.between(1, longest_run)));
    publish(producer, run);
    results.counts = producer.flush();
    rest = rest.subspan(run.size());
  }
  results.alerts = drain(alerts);
  results.candles = drain(candles);
  REQUIRE(alerts.missed() + candles.missed() == 0);

  auto forming = engine.subscriber<Candle>({}, true);
  for (const auto& some : {results.candles, drain(forming)}) {
    for (const Candle& candle : some) {
      results.last_of_each[{candle.asset.str(), candle.interval.str(), candle.start_ns}] = candle;
    }
  }
  auto averages = engine.subscriber<Average>();
  for (const Average& average : drain(averages)) results.averages[average.asset.str()] = average;
  return results;
}

template <class Result>
bool is_numbered_densely(const std::vector<Result>& results, std::uint32_t shards) {
  std::vector<std::uint64_t> last(shards);
  return std::ranges::all_of(results, [&](const Result& result) {
    return result.shard == ipc::shard_of(result.asset, shards) && result.seq == ++last.at(result.shard);
  });
}

// Each asset's own sequence, without what depends on the number of shards or on the clock.
template <class Result>
std::vector<Result> by_asset(std::vector<Result> results) {
  for (Result& result : results) {
    result.shard = 0;
    result.seq = 0;
    if constexpr (std::is_same_v<Result, Alert>) result.published_at_ns = result.detected_at_ns = 0;
  }
  std::ranges::stable_sort(results, {}, [](const Result& result) { return result.asset.view(); });
  return results;
}

runtime::Config config_for_months() {
  runtime::Config config = config_with(
      {{"quantile", "0.9"}, {"intervals", "4h,1d,1mo"}, {"tz", "America/New_York"}, {"weighted", "true"}});
  config.views.candles.front().lateness_ns = 1'000 * day_ns;  // so that subscribers hear of every amendment
  return config;
}

TEST_CASE("live results agree with the models, and with each other for any batching and number of shards") {
  const runtime::Config config = config_for_months();
  for (const std::uint64_t seed : seeds(2)) {
    Records records = random_trades(seed, {.records = 3'000, .assets = 9});
    Random random(seed);
    for (Record& trade : records) trade.trade_id = random.between(0, 3'000);
    const Records applied = accepted(records);

    const Results whole = results_of(records, config, 1, 1'000'000);
    CAPTURE(seed);
    CHECK(whole.counts.applied() == applied.size());
    CHECK(whole.counts.duplicate() == records.size() - applied.size());
    CHECK_THAT(fault_in_alerts(applied, whole.alerts, config.views.outliers.front()), Equals(""));
    CHECK_THAT(fault_in_candles(applied, whole.final_candles(), config.views.candles.front()), Equals(""));
    CHECK(whole.averages.size() == 9);

    for (const std::uint32_t shards : {1, 2, 3, 4}) {
      CAPTURE(shards);
      const Results split = results_of(records, config, shards, 20 * shards * shards);
      CHECK(is_numbered_densely(split.alerts, shards));
      CHECK(is_numbered_densely(split.candles, shards));
      CHECK((by_asset(split.alerts) == by_asset(whole.alerts)));
      CHECK((by_asset(split.candles) == by_asset(whole.candles)));
      CHECK((split.averages == whole.averages));
    }
  }
}

TEST_CASE("published bars roll up into the model's candles, and never alert") {
  const runtime::Config config = config_for_months();
  const Records bars = random_bars(1, {.records = 1'500, .mean_step_ns = 20 * minute_ns, .tick_ns = hour_ns});
  const Results results = results_of(bars, config, GENERATE(1, 3), 200);
  CHECK(results.counts.applied() == bars.size());
  CHECK_THAT(fault_in_candles(bars, results.final_candles(), config.views.candles.front()), Equals(""));
  CHECK(results.alerts.empty());
}

TEST_CASE("after each record, a snapshot of the averages is the model's") {
  const runtime::Config config = config_for_months();
  const Records records =
      random_trades(1, {.records = 150, .assets = 3, .late_share = 0.2, .odd_share = 0.2});
  const TestEngine engine(config, 2);
  Producer producer = engine.producer();
  std::vector<Average> changes;
  for (const Record& record : records) {
    publish(producer, {&record, 1});
    producer.flush();
    auto averages = engine.subscriber<Average>();
    for (const Average& average : drain(averages)) {
      if (std::ranges::find(changes, average) == changes.end()) changes.push_back(average);
    }
  }
  CHECK_THAT(fault_in_averages(records, changes, config.views.averages.front()), Equals(""));
}

TEST_CASE("an alert tells its feed, its user byte for byte, and when it was published and detected") {
  TestEngine engine;
  engine.start(config_with(), 1, GENERATE(Idle::sleep, Idle::adaptive, Idle::spin));
  auto alerts = engine.subscriber<Alert>();
  Producer producer = engine.producer("börse");
  const std::string asset(max_asset_bytes, 'A');
  const std::string user_id = std::string("\0\n\"ü", 5) + std::string(max_user_id_bytes - 5, 'u');
  const std::int64_t before_ns = wall_clock_ns();
  producer.publish({midnight_ns, producer.asset(asset), -2, 8, user_id, 7});

  const Alert alert = next(alerts);
  CHECK(alert == Alert{0, 1, Name("outliers"), midnight_ns, AssetName(asset), UserId(user_id), 7, -2, 8, 8, 1,
                       1, Name("börse"), alert.published_at_ns, alert.detected_at_ns});
  CHECK(alert.published_at_ns <= alert.detected_at_ns);
  CHECK(alert.published_at_ns > before_ns - second_ns);
  CHECK(alert.detected_at_ns < wall_clock_ns() + second_ns);
}

TEST_CASE("a candle closes in silence, and a trade that still belongs in it revises it") {
  runtime::Config config = config_with({{"intervals", "1m,1d"}});
  config.views.candles.front().grace_ns = 20 * millisecond_ns;
  const TestEngine engine(config, 2);
  auto candles = engine.subscriber<Candle>();
  Producer producer = engine.producer();
  const std::int64_t late_in_minute_ns = midnight_ns + minute_ns - 200 * millisecond_ns;
  const auto start = std::chrono::steady_clock::now();
  publish(producer, Records{{midnight_ns, "EARLY", 1, 1}, {late_in_minute_ns, "X", 10, 1}});

  const Candle closed = next(candles);
  CHECK(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(220));
  CHECK((closed.asset == "X" && closed.interval == "1m" && closed.start_ns == midnight_ns));
  CHECK((closed.closed && closed.revision == 0 && closed.close == 10 && closed.trades == 1));

  publish(producer, Records{{late_in_minute_ns + 1, "X", 12, 3}});
  const Candle revised = next(candles);
  CHECK((revised.closed && revised.revision == 1 && revised.seq == closed.seq + 1));
  CHECK((revised.open == 10 && revised.close == 12 && revised.volume == 4 && revised.vwap == 11.5));

  publish(producer, Records{{midnight_ns + minute_ns, "X", 13, 1}});
  producer.flush();
  CHECK(drain(candles).empty());
}

TEST_CASE("the candles of thousands of quiet assets all close, once each") {
  runtime::Config config = config_with({{"intervals", "1s"}});
  config.views.candles.front().grace_ns = 0;
  const TestEngine engine(config);
  auto candles = engine.subscriber<Candle>();
  Producer producer = engine.producer();
  std::map<std::string, int> once_each;
  for (int asset = 0; asset < 2'000; ++asset) {
    publish(producer, Records{{midnight_ns + second_ns - 1, std::to_string(asset), 1}});
    once_each[std::to_string(asset)] = 1;
  }
  std::map<std::string, int> closings;
  for (int count = 0; count < 2'000; ++count) ++closings[next(candles).asset.str()];
  CHECK((closings == once_each));
}

}  // namespace
}  // namespace tapeline::testing
