#include <cmath>
#include <limits>

#include "tests/engine/views/rig.hpp"
#include "tests/model/outlier_model.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using views::OutlierRule;
using views::Quantile;
using Amounts = std::vector<double>;

constexpr std::int64_t day_s = 86'400;

// Also holds them to the model.
std::vector<Alert> alerts_for(const Records& records, const OutlierRule& rule = {}) {
  const views::OutlierSettings view{.rule = rule};
  std::vector<Alert> alerts = Rig({.outliers = {view}}).feed(records).alerts;
  CHECK(fault_in_alerts(records, alerts, view) == no_fault);
  return alerts;
}

Amounts alerted_amounts(const Records& records, const OutlierRule& rule = {}) {
  return each(alerts_for(records, rule), &Alert::amount);
}

// Amounts of 1, 2, 3..., which are in different buckets up to 2,048.
Records rising_trades(int count) {
  Records trades;
  for (int amount = 1; amount <= count; ++amount) trades.push_back(trade(0, 1, amount));
  return trades;
}

OutlierRule random_rule(Random& random, const char* zone) {
  return {Quantile::parse(random.pick({"0.99", "0.99", "0.9", "0.5", "0.29", "0.999", "0.001",
                                       "0.999999999999999", "0.000000000000001"})),
          random.pick({1U, 2U, 7U, 30U, 30U, views::max_window_days}),
          zone,
          random.pick({OutlierRule::Field::amount, OutlierRule::Field::notional}),
          random.pick({1U, 1U, 1U, 2U}),
          random.pick({1U, 1U, 1U, 25U})};
}

TEST_CASE("alerts match a sorted window over months of drift, gaps and late trades") {
  for (const std::uint64_t seed : seeds(57)) {
    CAPTURE(seed);
    Random random(seed);
    const ClockChange change = clock_changes.at(seed % clock_changes.size());
    const std::int64_t step_ns = random.pick({minute_ns, 20 * minute_ns, 2 * hour_ns});
    const Records trades = random_trades(seed, {.records = 4'000,
                                                .assets = 3,
                                                .start_ns = at(change.time) - 400 * step_ns,
                                                .mean_step_ns = step_ns,
                                                .tick_ns = random.pick({1L, 30 * minute_ns}),
                                                .lot_share = random.pick({0.0, 0.1, 0.5})});
    const views::Settings settings{
        .outliers = {{"usual", {.tz = change.zone}},
                     {"odd", random_rule(random, change.zone), {{"A1", random_rule(random, "Asia/Tokyo")}}}}};
    const std::vector<Alert> alerts = Rig(settings).feed(trades).alerts;
    for (const auto& view : settings.outliers) REQUIRE(fault_in_alerts(trades, alerts, view) == no_fault);
  }
}

TEST_CASE("busy days expire exactly, with the threshold inside their packed pages") {
  for (const std::uint64_t seed : seeds(6)) {
    CAPTURE(seed);
    Random random(seed);
    Records trades = random_trades(
        seed,
        {.records = 6'000, .assets = 1, .mean_step_ns = 80 * second_ns, .gap_share = 0, .latest_ns = day_ns});
    for (Record& record : trades) record.amount = 64 + 3 * random.normal();
    const Quantile quantile = Quantile::parse(random.pick({"0.5", "0.9"}));
    CHECK_FALSE(alerts_for(trades, {.quantile = quantile, .days = 2}).empty());
  }
}

TEST_CASE("the bounds hold when amounts are packed closely around the threshold") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    Random random(seed);
    Records trades = random_trades(seed, {.records = 5'000, .assets = 1, .mean_step_ns = 10 * minute_ns});
    // Buckets are widest just above a power of two.
    for (Record& record : trades) record.amount = 64 + 0.4 * random.normal();
    CHECK_FALSE(alerts_for(trades, {.quantile = Quantile::parse("0.7"), .days = 5}).empty());
  }
}

TEST_CASE("the bounds hold for any normal double") {
  using Limits = std::numeric_limits<double>;
  for (const std::uint64_t seed : seeds(4)) {
    CAPTURE(seed);
    Random random(seed);
    Records trades = random_trades(seed, {.records = 500, .assets = 1});
    for (Record& record : trades) {
      const double any =
          std::ldexp(1 + double(random.between(0, 999)) / 1000, int(random.between(-1022, 1023)));
      record.amount = random.pick({any, any, any, any, Limits::min(), Limits::max()});
    }
    CHECK_FALSE(alerts_for(trades, {Quantile::parse(random.pick({"0.1", "0.5", "0.8"})), 3}).empty());
  }
}

TEST_CASE("a notional too large for a double alerts with a finite threshold") {
  Rig rig({.outliers = {{.rule = {.field = OutlierRule::Field::notional}}}});
  const auto& alerts = rig.feed({trade(0, 1, 1), trade(1, 1e200, 1e200), trade(2, 1, 2)}).alerts;
  REQUIRE(each(alerts, &Alert::amount) == Amounts{1, 1e200});
  CHECK(std::isfinite(alerts[1].threshold));
}

TEST_CASE("an alert carries its trade, view and feed") {
  Record large = trade(5, std::nullopt, 8);
  large.asset = std::string(max_asset_bytes, 'a');
  large.user_id = std::string(max_user_id_bytes - 1, '\xff') + '\0';
  large.trade_id = UINT64_MAX;
  large.feed = 3;
  Rig rig({.outliers = {{.name = "whales"}}});
  rig.name_feed(3, "venue");
  const Alert expected{.seq = 1,
                       .view = Name("whales"),
                       .time_ns = large.time_ns,
                       .asset = AssetName(large.asset),
                       .user_id = UserId(large.user_id),
                       .trade_id = UINT64_MAX,
                       .amount = 8,
                       .threshold = 8,
                       .samples = 1,
                       .days = 1,
                       .feed = Name("venue")};
  CHECK(rig.feed({large}).alerts == std::vector{expected});
}

TEST_CASE("the threshold's index is worked out in integers") {
  // In doubles, 0.29 x 100 is just under 29.
  CHECK(alerts_for(rising_trades(100), {Quantile::parse("0.29")}).back().threshold == 30);
  CHECK(alerts_for(rising_trades(100)).back().threshold == 100);
  CHECK(alerts_for(rising_trades(101)).back().threshold == 100);
}

TEST_CASE("the window is calendar days") {
  const std::int64_t day_31 = 30 * day_s - 10 * 3'600;
  const auto alerts = alerts_for({trade(0, 1, 1000), trade(day_31 - 1, 1, 50), trade(day_31, 1, 60)});
  REQUIRE(each(alerts, &Alert::amount) == Amounts{1000, 60});
  CHECK(alerts[1].samples == 2);
  CHECK(alerts[1].days == 2);
}

TEST_CASE("a trade older than the window is judged but not counted") {
  const Records trades{trade(0, 1, 10), trade(-40 * day_s, 1, 500), trade(-40 * day_s, 1, 5),
                       trade(1, 1, 20)};
  CHECK(each(alerts_for(trades), &Alert::samples) == std::vector<std::uint64_t>{1, 1, 2});
}

TEST_CASE("a late trade leaves the window with its own day") {
  const Records trades{trade(0, 1, 10), trade(-day_s, 1, 500), trade(1, 1, 20), trade(day_s, 1, 30)};
  CHECK(alerted_amounts(trades, {.days = 2}) == Amounts{10, 500, 30});
}

TEST_CASE("bars and trades with no amount neither alert nor move the window") {
  const Records records{bar(-60, 60, 1, 900), trade(0, 1, 10),          trade(90 * day_s, 1, 0),
                        trade(1, 1, -0.0),    trade(90 * day_s, 1, {}), trade(2, 1, 5)};
  CHECK(alerted_amounts(records) == Amounts{10});
}

TEST_CASE("a notional is the size of the price times the amount") {
  const Records trades{trade(0, 10, 5), trade(1, 1, 20), trade(2, -30, 2), trade(3, {}, 900),
                       trade(4, 0, 900)};
  CHECK(alerted_amounts(trades, {.field = OutlierRule::Field::notional}) == Amounts{5, 2});
}

TEST_CASE("nothing alerts until the window holds enough, also after a gap") {
  const Records trades{trade(0, 1, 1), trade(1, 1, 2), trade(2, 1, 3), trade(day_s, 1, 4),
                       trade(99 * day_s, 1, 5)};
  CHECK(alerted_amounts(trades, {.min_trades = 3}) == Amounts{3, 4});
  CHECK(alerted_amounts(trades, {.min_days = 2}) == Amounts{4});
}

TEST_CASE("a lot size alerts until it crowds the threshold's bucket, and a larger trade still does") {
  struct Case {
    const char* quantile;
    int smaller_trades;
    std::size_t alerting_lots;
  };
  // The limits: ten trades, 10 x (1 - quantile) of the window, and half of the window.
  for (const Case& given : {Case{"0.99", 0, 10}, Case{"0.99", 180, 20}, Case{"0.6", 30, 30}}) {
    CAPTURE(given.quantile, given.smaller_trades);
    Records trades = rising_trades(given.smaller_trades);
    trades.insert(trades.end(), 60, trade(1, 1, 1000));
    trades.push_back(trade(2, 1, 1002));
    const Amounts amounts = alerted_amounts(trades, {Quantile::parse(given.quantile)});
    CHECK(std::size_t(std::count(amounts.begin(), amounts.end(), 1000)) == given.alerting_lots);
    CHECK(amounts.back() == 1002);
  }
}

TEST_CASE("more than 65,536 equal amounts in a day are all counted, and all expire") {
  for (const std::size_t equal : {65'535, 65'536, 65'537, 65'538, 140'000}) {
    CAPTURE(equal);
    Rig rig({.outliers = {{.rule = {Quantile::parse("0.5"), 2}}}});
    rig.feed(Records(equal, trade(0, 1, 7)));
    // These push the median off the crowd, so that its count is read back.
    rig.feed(Records(equal - 1, trade(day_s, 1, 9)));
    CHECK(rig.results.alerts.back().threshold == 7);
    CHECK(rig.feed({trade(day_s, 1, 11)}).alerts.back().threshold == 9);
    CHECK(rig.results.alerts.back().samples == 2 * equal);
    CHECK(rig.feed({trade(2 * day_s, 1, 12)}).alerts.back().samples == equal + 1);
    CHECK(rig.feed({trade(3 * day_s, 1, 13)}).alerts.back().samples == 2);
  }
}

TEST_CASE("a day that is backfilled at length expires whole") {
  Random random(1);
  Records trades{trade(day_s, 1, 1)};
  while (trades.size() < 40'000) trades.push_back(trade(0, 1, std::exp(random.normal())));
  for (int amount = 1; amount <= 50; ++amount) trades.push_back(trade(2 * day_s, 1, amount));
  CHECK(alerts_for(trades, {.days = 2}).back().samples == 51);
}

TEST_CASE("the outlier model notices a missed, false or misreported alert") {
  const Records trades{trade(0, 1, 10), trade(1, 1, 9.98), trade(2, 1, 20)};
  std::vector<Alert> alerts = alerts_for(trades);
  SECTION("missed") { alerts.pop_back(); }
  SECTION("too far under") {
    alerts.insert(alerts.begin() + 1, alerts[0]);
    alerts[1].time_ns = trades[1].time_ns;
    alerts[1].amount = 9.98;
    alerts[1].samples = 2;
  }
  SECTION("threshold too high") { alerts[1].threshold = 20.001; }
  SECTION("threshold too low") { alerts[1].threshold = 19.97; }
  SECTION("wrong samples") { ++alerts[1].samples; }
  CHECK(fault_in_alerts(trades, alerts) != no_fault);
}

}  // namespace
}  // namespace tapeline::testing
