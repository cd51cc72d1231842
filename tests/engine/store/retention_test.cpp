#include "engine/store/directory.hpp"
#include "engine/store/expiry.hpp"
#include "ipc/clock.hpp"
#include "tests/engine/store/rig.hpp"
#include "tests/model/admission_model.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using runtime::Config;

constexpr std::int64_t age_ns = 32 * day_ns;

// A midnight. The tests leave days of room around each cut, so the time of day does not matter.
std::int64_t days_ago(std::int64_t days) {
  static const std::int64_t today_ns = floor_to_multiple(wall_clock_ns(), day_ns);
  return today_ns - days * day_ns;
}

Config keeping_all() { return config_with({{"quantile", "0.5"}, {"intervals", "4h,1d"}, {"days", "90"}}); }

Config retaining(std::optional<std::int64_t> store::Retention::*kind) {
  Config config = keeping_all();
  config.retention.*kind = age_ns;
  return config;
}

// From 100 to 40 days ago, which is to go, and from 25 days ago on, which is to stay.
Records old_and_new(Records (*make)(std::uint64_t, const Market&), std::uint64_t seed) {
  const Records all = make(seed, {.records = 3'000,
                                  .start_ns = days_ago(100),
                                  .mean_step_ns = 45 * minute_ns,
                                  .tick_ns = hour_ns,
                                  .gap_share = 0,
                                  .late_share = 0.1});
  return only(all, [](const Record& one) {
    return one.time_ns < days_ago(40) || (one.time_ns >= days_ago(25) && one.time_ns < days_ago(1));
  });
}

const auto is_new = [](const auto& row) { return row.time_ns >= days_ago(25); };

TEST_CASE("an interval that is built from what retain has left does not stand in for a whole one") {
  Config config = retaining(&store::Retention::trades_ns);
  StoreRig rig(config);
  rig.feed(old_and_new(random_trades, 1));
  rig.restart();
  const auto weeks = rig.ask<Candle>({.interval = "1w"});
  REQUIRE(weeks.front().start_ns < days_ago(90));
  config.views.candles[0].intervals.push_back(views::Interval::parse("1w"));
  rig.start(config);
  CHECK(mismatch(rig.ask<Candle>({.interval = "1w"}), weeks) == no_fault);
}

TEST_CASE("retain removes what is old of one kind, and leaves the rest and the views as they were") {
  using store::Retention;
  const auto [kind, files] = GENERATE(
      table<std::optional<std::int64_t> Retention::*, const char*>({{&Retention::trades_ns, "journal-"},
                                                                    {&Retention::bars_ns, "journal-"},
                                                                    {&Retention::alerts_ns, "alerts-"},
                                                                    {&Retention::candles_ns, "candles-"}}));
  const std::size_t shards = kind == &Retention::trades_ns || kind == &Retention::alerts_ns ? 2 : 1;
  CAPTURE(files, shards, kind == &Retention::bars_ns);
  Records records = old_and_new(random_bars, 1);
  for (Record& bar : records) bar.asset += " bars";
  std::ranges::copy(old_and_new(random_trades, 2), std::back_inserter(records));
  StoreRig rig(keeping_all(), shards);
  rig.feed_across_restarts(records, 3);
  rig.stop();
  auto alerts = rig.ask<Alert>();
  auto candles = rig.ask<Candle>();
  const auto thresholds = rig.ask<Threshold>();
  const auto averages = rig.ask<Average>();
  const std::uintmax_t bytes = rig.bytes_in(files);

  if (kind == &Retention::trades_ns) records = only(records, is_new);
  if (kind == &Retention::alerts_ns) alerts = only(alerts, is_new);
  if (kind == &Retention::candles_ns)
    candles = only(candles, [](const Candle& candle) { return candle.start_ns >= days_ago(25); });
  rig.start(retaining(kind));
  CHECK(rig.bytes_in(files) < bytes * 4 / 5);
  for (int round = 0; round < 2; ++round, rig.start(keeping_all())) {
    CHECK(fault_in_trades(records, rig.ask<StoredTrade>()) == no_fault);
    for (std::uint32_t shard = 0; shard < shards; ++shard)
      CHECK(mismatch(of_shard(rig.ask<Alert>(), shard), of_shard(alerts, shard)) == no_fault);
    CHECK(mismatch(rig.ask<Candle>(), candles) == no_fault);
    CHECK(mismatch(rig.ask<Threshold>(), thresholds) == no_fault);
    CHECK(mismatch(rig.ask<Average>(), averages) == no_fault);
  }
}

TEST_CASE("a running engine removes what is old, and a new view is built from the rest") {
  const Records records = old_and_new(random_trades, 1);
  StoreRig rig(retaining(&store::Retention::trades_ns));
  rig.feed(records);
  REQUIRE(eventually([&] { return rig.ask_engine<StoredTrade>({.until_ns = days_ago(25)}).empty(); }));

  const Config config = config_with({{"intervals", "1h"}});
  rig.start(config);
  CHECK(fault_in_trades(only(records, is_new), rig.ask<StoredTrade>()) == no_fault);
  CHECK(fault_in_stored_candles(only(records, is_new), rig.ask<Candle>(), config.views.candles[0]) ==
        no_fault);
}

template <class Result>
void check_told_of_missed(const StoreRig& rig, const std::vector<Result>& kept, std::size_t published) {
  auto subscriber = rig.engine().subscriber<Result>(Cursor{});
  std::vector<Result> got;
  REQUIRE(eventually([&] {
    std::ranges::copy(drain(subscriber), std::back_inserter(got));
    return got.size() + subscriber.missed() >= published;
  }));
  CHECK(mismatch(got, kept) == no_fault);
  CHECK(subscriber.missed() == published - kept.size());
}

TEST_CASE("a subscriber that is behind retain gets the rest, and is told how many it missed") {
  const bool any_stay = GENERATE(true, false);
  Records records = old_and_new(random_trades, 1);
  if (!any_stay) records = only(records, std::not_fn(is_new));
  StoreRig rig(keeping_all());
  rig.feed(records);
  Config config = retaining(&store::Retention::alerts_ns);
  config.retention.candles_ns = age_ns;
  rig.start(config);
  check_told_of_missed(rig, only(rig.live_alerts, is_new), rig.live_alerts.size());
  const auto is_new_candle = [](const Candle& candle) { return candle.start_ns >= days_ago(25); };
  check_told_of_missed(rig, only(rig.live_candles, is_new_candle), rig.live_candles.size());

  rig.feed(Records{{days_ago(1), "A0", 1, 1e9}});
  CHECK((is_dense(rig.live_alerts) && is_dense(rig.live_candles)));
}

TEST_CASE("late bars do not take the place of those that retain has removed") {
  const std::int64_t day = days_ago(60);
  Records records{bar_at(day + 5 * hour_ns, 10), bar_at(day + 6 * hour_ns, 20), bar_at(days_ago(2), 30)};
  Config config = retaining(&store::Retention::bars_ns);
  config.views.candles[0].intervals = {views::Interval::parse("1d")};
  StoreRig rig(config);
  rig.feed(records);
  rig.restart();
  // Without retain from here on, so that no file is rewritten under a reader.
  config.retention = {};
  rig.start(config);
  const auto check_candles = [&] {
    CHECK(fault_in_stored_candles(records, rig.ask<Candle>(), config.views.candles[0]) == no_fault);
  };

  SECTION("however many they are") {
    const std::int64_t count = GENERATE(1, 2, 3);
    for (std::int64_t late = 0; late < count; ++late)
      rig.feed(Records{bar_at(day + (7 + late) * hour_ns, 99)});
    check_candles();
  }
  SECTION("unless they are the same bars, corrected") {
    records[1] = bar_at(records[1].time_ns, 5);
    rig.feed(std::span(records).first(2));
    check_candles();
  }
  SECTION("and they make a candle where there was none") {
    for (const std::int64_t hours : {-20, -19}) {
      records.push_back(bar_at(day + hours * hour_ns, static_cast<double>(hours)));
      rig.feed({&records.back(), 1});
      rig.restart();
    }
    check_candles();
  }
}

TEST_CASE("a candle goes together with its late trades, whichever files hold them") {
  // The first file is due, and is large enough not to be merged. The second is within the slack.
  const std::int64_t barely_old_ns = wall_clock_ns() - age_ns - day_ns;
  Records records{{days_ago(60), "X", 1, 1}, {barely_old_ns, "X", 1, 1}};
  for (std::int64_t second = 0; second < 70'000; ++second)
    records.push_back({days_ago(3) + second * second_ns, "X", 2, 1});
  Config config = config_with({{"intervals", "1s"}});
  StoreRig rig(config);
  rig.feed(records);
  rig.restart();
  rig.feed(Records{{barely_old_ns, "X", 3, 1}, {days_ago(1), "X", 3, 1}});
  rig.stop();
  REQUIRE(rig.count_files("candles-") == 2);
  config.retention.candles_ns = age_ns;
  rig.start(config);
  CHECK(rig.ask<Candle>({.until_ns = days_ago(25)}).empty());
  CHECK(rig.ask<Candle>().size() == 70'001);
}

// Each row's position, what the views and queries use of it, and its stamp.
std::vector<std::string> rows_of(const store::ShardStore& shard) {
  std::vector<std::string> rows;
  store::JournalReader(shard.folder(), shard.journal().segments(), [](const store::Extent&) {
    return true;
  }).read_all([&](const store::LogBlock& entry) {
    const views::Block& block = entry.block;
    for (std::uint32_t row = 0; row < entry.row_count; ++row) {
      std::string bytes = to_bytes(entry.first + row, block.entry[row], block.feed[row], block.text_of(row));
      if (block.entry[row] <= views::Entry::bar)
        bytes += to_bytes(block.asset[row], block.time_ns[row], block.price[row], block.amount[row]);
      if (block.entry[row] == views::Entry::dropped) bytes += to_bytes(block.outcome[row]);
      if (const store::Stamp* stamp = entry.stamp_of(row))
        bytes += to_bytes(stamp->published_at_ns, stamp->detected_at_ns);
      rows.push_back(bytes);
    }
  });
  return rows;
}

TEST_CASE("compaction shrinks a journal of tiny entries, and keeps every row and stamp") {
  Records published = random_bars(1, {.records = 100, .tick_ns = hour_ns});
  for (Record trade : random_trades(1, {.records = 1'100})) {
    trade.trade_id = published.size() % 1'000;
    published.push_back(trade);
  }
  StoreRig rig(every_trade_alerts());
  Producer producer = rig.engine().producer("feed");
  for (std::span rest(published); !rest.empty(); rest = rest.subspan(20)) {
    publish(producer, rest.first(20));
    producer.flush();
  }
  rig.stop();
  const std::uintmax_t bytes = rig.bytes_in("journal-");
  {
    store::ShardStore shard(store::shard_folder(rig.directory(), 0),
                            [](const std::string& text) { FAIL(text); });
    const std::vector<std::string> rows = rows_of(shard);
    shard.prepare_for_writing();
    store::compact_journal(shard);
    CHECK(mismatch(rows_of(shard), rows) == no_fault);
  }
  CHECK(rig.bytes_in("journal-") < bytes * 4 / 5);
  rig.start(config_with({{"days", "3"}}));
  const Records records = accepted(published);
  CHECK(fault_in_trades(records, rig.ask<StoredTrade>()) == no_fault);
  CHECK(fault_in_thresholds(records, rig.ask<Threshold>(), {.rule = {.days = 3}}) == no_fault);
}

Config load(std::string_view text) {
  const ScratchDirectory directory;
  return runtime::load_config(directory.write("views.toml", text), {});
}

TEST_CASE("retain and sync_interval are read from the settings") {
  CHECK((load("").retention.keeps_all() && load("").sync_interval_ns == 100 * millisecond_ns));
  const Config config =
      load("sync_interval = '2s'\n[retain]\ntrades = '90d'\nbars = '1w'\nalerts = '36h'\ncandles = '520w'");
  CHECK(config.sync_interval_ns == 2 * second_ns);
  CHECK((config.retention.trades_ns == 90 * day_ns && config.retention.bars_ns == 7 * day_ns));
  CHECK((config.retention.alerts_ns == 36 * hour_ns && config.retention.candles_ns == 3'640 * day_ns));
  CHECK(config.views.names().size() == 3);

  const auto [text, cause] = GENERATE(table<const char*, const char*>({
      {"sync_interval = '0'", ":1: sync_interval: '0' is not above zero"},
      {"sync_interval = 100", ":1: sync_interval: '100' is not a duration"},
      {"retain = '90d'", ":1: 'retain' is out of place; write [retain]"},
      {"[retain]\ntrades = '-1d'", ":2: trades: '-1d' is not above zero"},
      {"[retain]\nbars = '1y'", ":2: bars: '1y' is not a duration"},
      {"[retain]\naverages = '1d'", ":2: unknown key 'averages'; the keys here are alerts, bars, candles"},
  }));
  CHECK_THROWS_AS(load(text), UsageError);
  CHECK_THROWS_WITH(load(text), ContainsSubstring(cause));
}

}  // namespace
}  // namespace tapeline::testing
