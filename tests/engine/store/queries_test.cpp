#include <random>
#include <thread>

#include "engine/store/query/radix_sort.hpp"
#include "tests/engine/store/rig.hpp"
#include "tests/model/admission_model.hpp"
#include "tests/model/outlier_model.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

// Bars, then trades, of which some have ids, some are repeated, and some overlap the bars.
Records mixed_market(std::uint64_t seed) {
  Market market{.records = 300, .assets = 6, .tick_ns = minute_ns, .latest_ns = 5 * day_ns};
  Records records = random_bars(seed, market);
  market.start_ns = std::ranges::max(records, {}, &Record::time_ns).time_ns;
  market.records = 2'500;
  market.tick_ns = 1;
  market.mean_step_ns = 10 * minute_ns;
  Random random(seed);
  for (Record trade : random_trades(seed, market)) {
    if (random.chance(0.5)) trade.trade_id = random.between(0, 5'000);
    if (random.chance(0.1)) trade.user_id.clear();
    records.push_back(trade);
  }
  return records;
}

template <class Result>
std::int64_t time_of(const Result& result) {
  if constexpr (std::is_same_v<Result, Candle>) {
    return result.start_ns;
  } else if constexpr (std::is_same_v<Result, Threshold>) {
    return 0;
  } else {
    return result.time_ns;
  }
}

// Late records make the merge of the shards depend on which rows take part, so each asset is judged apart.
template <class Result>
std::vector<Result> by_asset(std::vector<Result> results) {
  std::ranges::stable_sort(results, {}, [](const Result& result) { return result.asset.view(); });
  return results;
}

// The bounds are times of actual rows, to try both ends of [since, until).
template <class Result>
void check_filters(const StoreRig& rig, Random& random, Query query = {}) {
  const std::vector<Result> all = rig.ask<Result>(query);
  REQUIRE(!all.empty());
  const auto some_time = [&] { return time_of(all[random.between(0, std::ssize(all) - 1)]); };
  for (int round = 0; round < 4; ++round) {
    query.assets = random.pick<std::vector<std::string>>({{}, {"A1"}, {"A4", "none", "A0", "A4"}, {"a1"}});
    if (!std::is_same_v<Result, Threshold>) {
      query.since_ns = random.pick({INT64_MIN, some_time(), some_time() + 1});
      query.until_ns = random.pick({INT64_MAX, some_time(), some_time() + 1});
    }
    query.limit = UINT64_MAX;
    CAPTURE(query.assets, query.since_ns, query.until_ns, query.interval);
    std::vector<Result> chosen = rig.ask<Result>(query);
    const auto is_chosen = [&](const Result& result) {
      return (query.assets.empty() || std::ranges::count(query.assets, result.asset.str()) != 0) &&
             time_of(result) >= query.since_ns && time_of(result) < query.until_ns;
    };
    CHECK(mismatch(by_asset(chosen), by_asset(only(all, is_chosen))) == no_fault);

    query.limit = random.pick({0, 1, 3, 200});
    chosen.resize(std::min<std::size_t>(chosen.size(), query.limit));
    CHECK(mismatch(rig.ask<Result>(query), chosen) == no_fault);
  }
}

void check_history(const StoreRig& rig, std::size_t shards) {
  const std::vector<Alert> alerts = rig.ask<Alert>();
  for (std::uint32_t shard = 0; shard < shards; ++shard) {
    const std::vector<Alert> live_alerts = of_shard(rig.live_alerts, shard);
    std::vector<Candle> live_candles = of_shard(rig.live_candles, shard);
    REQUIRE((!live_alerts.empty() && !live_candles.empty()));
    CHECK(mismatch(of_shard(alerts, shard), live_alerts) == no_fault);
    CHECK(mismatch(history_of<Alert>(rig.directory(), shard), live_alerts) == no_fault);
    CHECK(mismatch(history_of<Candle>(rig.directory(), shard), live_candles) == no_fault);
    const std::int64_t half = std::ssize(live_candles) / 2;
    live_candles.erase(live_candles.begin(), live_candles.begin() + half);
    CHECK(mismatch(history_of<Candle>(rig.directory(), shard, half), live_candles) == no_fault);
  }
  CHECK((is_dense(rig.live_alerts) && is_dense(rig.live_candles)));
}

TEST_CASE("every query agrees with the models, whether the engine is up or down") {
  const std::uint64_t seed = GENERATE(from_range(seeds(4)));
  const std::size_t shards = 1 + seed % 2;
  CAPTURE(seed, shards);
  Random random(seed);
  const runtime::Config config = config_with({{"quantile", "0.9"},
                                              {"days", random.pick({"2", "30"})},
                                              {"tz", random.pick({"UTC", "Asia/Kathmandu"})},
                                              {"intervals", "15m,4h"},
                                              {"weighted", random.pick({"true", "false"})}});
  const Records published = mixed_market(seed);
  const Records records = accepted(published);
  REQUIRE(records.size() < published.size());
  StoreRig rig(config, shards);
  rig.feed_across_restarts(published, seed <= 2 ? 1 : 3);

  for (const bool is_up : {true, false}) {
    CAPTURE(is_up);
    if (!is_up) rig.stop();
    CHECK(fault_in_trades(records, rig.ask<StoredTrade>()) == no_fault);
    CHECK(fault_in_alerts(records, rig.ask<Alert>(), config.views.outliers[0]) == no_fault);
    CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), config.views.candles[0]) == no_fault);
    views::OutlierSettings view = config.views.outliers[0];
    CHECK(fault_in_thresholds(records, rig.ask<Threshold>(), view) == no_fault);
    for (const char* quantile : {"0.000001", "0.25", "0.5", "0.95", "0.999999"}) {
      view.rule.quantile = views::Quantile::parse(quantile);
      CHECK(fault_in_thresholds(records, rig.ask<Threshold>({.quantile = quantile}), view) == no_fault);
    }
    CHECK(fault_in_stored_averages(records, rig, config.views.averages[0]) == no_fault);
    check_history(rig, shards);

    check_filters<StoredTrade>(rig, random);
    check_filters<Alert>(rig, random);
    check_filters<Candle>(rig, random);
    check_filters<Candle>(rig, random, {.interval = "1w"});
    check_filters<Threshold>(rig, random);
    check_filters<Average>(rig, random);
  }
}

TEST_CASE("shards are merged by time, and each row keeps its feed through restarts") {
  const Records records = random_trades(1, {.records = 600, .assets = 6, .late_share = 0});
  const std::array<std::string, 6> feeds{"first", "", "second", "", "third", "first"};
  StoreRig rig(every_trade_alerts(), 2);
  for (std::size_t part = 0; part < feeds.size(); ++part) {
    rig.feed(std::span(records).subspan(100 * part, 100), feeds.at(part));
    if (part % 2 == 1) rig.restart();
  }
  const auto trades = rig.ask<StoredTrade>();
  REQUIRE(trades.size() == records.size());
  for (std::size_t index = 0; index < trades.size(); ++index) {
    REQUIRE(trades[index].user_id.str() == records[index].user_id);
    REQUIRE(trades[index].feed.str() == feeds.at(index / 100));
  }
  CHECK(std::ranges::is_sorted(rig.ask<Alert>(), {}, &Alert::time_ns));
  check_history(rig, 2);
}

TEST_CASE("results that fill several table files read as one table") {
  // Late trades reach back through all of the files.
  const Records records = random_trades(1, {.records = 90'000,
                                            .assets = 6,
                                            .mean_step_ns = 20 * second_ns,
                                            .gap_share = 0,
                                            .latest_ns = 20 * day_ns,
                                            .lot_share = 0});
  const runtime::Config config =
      config_with({{"quantile", "0.01"}, {"days", "1"}, {"intervals", "10s,20s,30s,1m,4h"}});
  StoreRig rig(config);
  rig.feed_across_restarts(records, 4);
  CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), config.views.candles[0]) == no_fault);
  rig.stop();
  CHECK(rig.count_files("alerts-") >= 3);
  CHECK(rig.count_files("candles-") >= 3);

  CHECK(fault_in_trades(records, rig.ask<StoredTrade>()) == no_fault);
  CHECK(fault_in_alerts(records, rig.ask<Alert>(), config.views.outliers[0]) == no_fault);
  check_history(rig, 1);
  Random random(1);
  check_filters<Alert>(rig, random);
  check_filters<Candle>(rig, random, {.interval = "1m"});
  for (const char* interval : {"2m", "1w"}) {
    views::CandleSettings view{.intervals = {views::Interval::parse(interval)}};
    CHECK(fault_in_stored_candles(records, rig.ask<Candle>({.interval = interval}), view) == no_fault);
  }
}

TEST_CASE("a history loaded asset by asset, so that every file spans all of it, reads in order") {
  constexpr std::int64_t assets = 8;
  constexpr std::int64_t hours = 45'000;
  constexpr std::int64_t first_ns = 10'000 * day_ns;
  StoreRig rig(config_with({{"intervals", "1h"}}));
  Producer producer = rig.engine().producer();
  for (std::int64_t asset = 0; asset < assets; ++asset) {
    const Asset handle = producer.asset(std::to_string(asset));
    for (std::int64_t hour = 0; hour < hours; ++hour)
      producer.publish(
          bar_at(first_ns + hour * hour_ns, static_cast<double>(hour * assets + asset)).as_bar(handle));
  }
  producer.flush();
  for (const std::int64_t length : {1, 3}) {
    const auto candles = rig.ask_engine<Candle>({.interval = std::to_string(length) + "h"});
    REQUIRE(std::ssize(candles) == assets * hours / length);
    std::int64_t index = 0;
    CHECK(std::ranges::all_of(candles, [&](const Candle& candle) {
      const std::int64_t hour = index / assets * length;
      return candle.open == static_cast<double>(hour * assets + index++ % assets) &&
             candle.start_ns == first_ns + hour * hour_ns && candle.volume == static_cast<double>(length);
    }));
  }
}

TEST_CASE("a query during a feed sees all that came before it, and nothing twice") {
  const Records records =
      random_trades(1, {.records = 20'000, .assets = 1, .mean_step_ns = 20 * second_ns, .odd_share = 0});
  StoreRig rig(config_with({{"intervals", "1m"}}));
  std::jthread feeder([&] {
    Producer producer = rig.engine().producer("feed");
    for (std::span rest(records); !rest.empty(); rest = rest.subspan(50)) {
      publish(producer, rest.first(50));
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    producer.flush();
  });
  REQUIRE(eventually([&] {
    const auto before = rig.ask_engine<StoredTrade>();
    std::size_t in_candles = 0;
    for (const Candle& candle : rig.ask_engine<Candle>()) in_candles += candle.trades.value_or(0);
    CHECK((before.size() <= in_candles && in_candles <= rig.ask_engine<StoredTrade>().size()));
    CHECK(fault_in_trades({records.begin(), records.begin() + std::ssize(before)}, before) == no_fault);
    CHECK(is_dense(rig.ask_engine<Alert>()));
    return before.size() == records.size();
  }));
}

TEST_CASE("a candle with extreme sums is stored as it was published") {
  Records records;
  for (const auto& [price, amount] : {std::pair(1e300, 1e300), {1e-300, 1e-300}, {0.1, 0.3}, {-1e308, 3.0}}) {
    for (int count = 0; count < 3; ++count)
      records.push_back({midnight_ns + std::ssize(records) * 20 * second_ns, "X", price, amount});
  }
  records.push_back({midnight_ns + day_ns, "X", 1, 1});
  StoreRig rig(config_with({{"intervals", "1m"}}));
  rig.feed(records);
  rig.stop();
  CHECK(mismatch(history_of<Candle>(rig.directory(), 0), rig.live_candles) == no_fault);
}

TEST_CASE("a store with no records, or no view of the kind, answers with nothing") {
  const bool has_views = GENERATE(true, false);
  StoreRig rig(has_views ? config_with() : runtime::Config{.views = {}});
  if (!has_views) rig.feed(random_trades(1, {.records = 10}));
  CHECK(rig.ask<StoredTrade>().size() == (has_views ? 0 : 10));
  CHECK((rig.ask<Alert>().empty() && rig.ask<Candle>().empty()));
  CHECK((rig.ask<Threshold>().empty() && rig.ask<Average>().empty()));
}

TEST_CASE("the radix sort of candles is a stable sort, whichever bits vary") {
  using Item = std::pair<std::uint64_t, std::size_t>;
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    const std::uint64_t base = random();
    const std::uint64_t mask = ~0ULL >> random() % 64 << random() % 64;
    std::vector<Item> items(random() % 200);
    for (std::size_t index = 0; index < items.size(); ++index)
      items[index] = {base + (random() & mask), index};
    std::vector<Item> expected = items;
    std::ranges::sort(expected);
    std::vector<Item> spare;
    store::radix_sort(items, spare, [](const Item& item) { return item.first; });
    REQUIRE((items == expected));
  }
}

}  // namespace
}  // namespace tapeline::testing
