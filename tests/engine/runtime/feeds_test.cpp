// Producers: what becomes of their records, and how they come and go.
#include <future>
#include <limits>

#include "ipc/clock.hpp"
#include "tests/engine/runtime/test_engine.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

Record bar(std::int64_t time_ns, std::int64_t length_ns, double close = 1, double volume = 1) {
  return {time_ns, "BARS", close, volume, {}, {}, 0, Record::BarShape{length_ns, 1, 1, 1}};
}

Record with_id(std::uint64_t trade_id, const std::string& asset = "X") {
  return {midnight_ns, asset, 1, 1, {}, trade_id};
}

std::vector<std::pair<Record, Outcome>> records_with_outcomes() {
  using enum Outcome;
  const std::int64_t now_ns = wall_clock_ns();
  return {
      {{midnight_ns, "X", 0, 1}, applied},
      {{midnight_ns, "X", -3, 1}, applied},
      {{midnight_ns, "X", 1, 0}, applied},
      {{midnight_ns, "X", {}, 1}, applied},
      {{midnight_ns, "X", 1, {}}, applied},
      {{midnight_ns, "X", {}, {}}, no_price_or_amount},
      {{midnight_ns, "X", nan, 1}, not_finite},
      {{midnight_ns, "X", 1, nan}, not_finite},
      {{midnight_ns, "X", -infinity, {}}, not_finite},
      {{midnight_ns, "X", 1, infinity}, not_finite},
      {{midnight_ns, "X", 1, -1}, negative_amount},
      {{midnight_ns, "X", 1, 1, std::string(128, 'u')}, applied},
      {{midnight_ns, "X", 1, 1, std::string(129, 'u')}, user_id_too_long},
      {{midnight_ns, "X", 1, 1, std::string(256, 'u')}, user_id_too_long},
      {{now_ns + 4 * minute_ns, "X", 1, 1}, applied},
      {{now_ns + 9 * minute_ns, "X", 1, 1}, time_in_future},
      {{INT64_MAX, "X", 1, 1}, time_in_future},
      {{0, "X", 1, 1}, time_in_january_1970},
      {{now_ns / microsecond_ns, "X", 1, 1}, time_in_january_1970},
      {{-day_ns, "X", 1, 1}, applied},
      {{INT64_MIN, "X", 1, 1}, time_too_old},
      {with_id(5), applied},
      {with_id(5), duplicate},
      {with_id(4), applied},
      {with_id(5, "x"), applied},
      {bar(midnight_ns, minute_ns), applied},
      {bar(midnight_ns, 60), bad_bar_length},
      {bar(midnight_ns, minute_ns, nan), not_finite},
      {bar(midnight_ns, minute_ns, 1, -1), negative_amount},
      {bar(now_ns + day_ns, minute_ns), time_in_future},
      {{midnight_ns + minute_ns - 1, "BARS", 1, 1}, trade_overlaps_bars},
      {{midnight_ns + minute_ns, "BARS", 1, 1}, applied},
      {bar(midnight_ns + 1, minute_ns), bar_overlaps_trades},
      {bar(midnight_ns - minute_ns, minute_ns), applied},
  };
}

TEST_CASE("each record is counted under its own outcome, alone or in a batch") {
  const bool alone = GENERATE(true, false);
  const TestEngine engine(config_with(), GENERATE(1, 3));
  Producer producer = engine.producer("desk");
  Counts expected;
  for (const auto& [record, outcome] : records_with_outcomes()) {
    CAPTURE(expected.total(), name_of(outcome));
    publish(producer, {&record, 1});
    ++expected[outcome];
    if (alone) REQUIRE(producer.flush().by_outcome == expected.by_outcome);
  }
  const Counts counts = producer.flush();
  CHECK(counts.by_outcome == expected.by_outcome);
  CHECK(counts.applied() + counts.duplicate() + counts.rejected() == producer.published());
  CHECK(engine.status_of("desk").counts == counts);
}

TEST_CASE("max_future moves the limit on times") {
  runtime::Config config = config_with();
  config.max_future_ns = day_ns;
  const TestEngine engine(config);
  Producer producer = engine.producer();
  publish(producer,
          Records{{wall_clock_ns() + 23 * hour_ns, "X", 1}, {wall_clock_ns() + 25 * hour_ns, "X", 1}});
  CHECK(producer.flush().applied() == 1);
  CHECK(producer.flush()[Outcome::time_in_future] == 1);
}

TEST_CASE(
    "a name that is not allowed, or another producer's asset, is refused before anything is published") {
  const TestEngine engine(config_with());
  Producer producer = engine.producer();
  CHECK_THROWS_AS(producer.asset(""), UsageError);
  CHECK_THROWS_AS(producer.asset(std::string(max_asset_bytes + 1, 'A')), UsageError);
  CHECK(producer.asset("X") == producer.asset("X"));
  CHECK_THROWS_AS(producer.publish(numbered_trade(engine.producer().asset("X"), 0)), UsageError);
  CHECK_THROWS_AS(producer.publish(numbered_trade({}, 0)), UsageError);
  CHECK(producer.published() == 0);
  CHECK_THROWS_AS(engine.producer("two\nlines"), UsageError);
  CHECK_THROWS_AS(engine.producer(std::string(max_name_bytes + 1, 'f')), UsageError);
}

TEST_CASE("a batch larger than the ring is applied whole") {
  const TestEngine engine(config_with());
  Producer producer = engine.producer();
  std::vector<Trade> trades(40'001);
  for (std::size_t index = 0; index < trades.size(); ++index) {
    trades[index] = numbered_trade(producer.asset("X"), index);
  }
  producer.publish(trades);
  CHECK(producer.flush().applied() == trades.size());
}

TEST_CASE("a feed's name serves one producer at a time") {
  const TestEngine engine(config_with());
  std::optional first = engine.producer("desk");
  CHECK_THROWS_WITH(engine.producer("desk"), ContainsSubstring("'desk' is already open"));
  CHECK(engine.status_of("desk").producers == 1);
  first.reset();
  CHECK_NOTHROW(engine.producer("desk"));
}

TEST_CASE("a feed that is reopened at once has its earlier records applied first") {
  const TestEngine engine(every_trade_alerts(), 2);
  auto alerts = engine.subscriber<Alert>();
  AlertAudit audit;
  for (std::uint64_t begin = 0; begin < 20'000; begin += 4'000) {
    Producer producer = engine.producer("desk");
    audit.drain(alerts);
    publish_numbered(producer, "X", begin, begin + 4'000);
  }
  engine.producer("desk");
  audit.drain(alerts);
  CHECK(audit.received == 20'000);
  CHECK(audit.is_clean());
  CHECK(engine.status_of("desk").counts.applied() == 20'000);
}

TEST_CASE("trade ids are compared within a feed, which a name keeps from one producer to the next") {
  const TestEngine engine(config_with());
  const auto is_duplicate = [&](const std::string& feed) {
    REQUIRE(eventually([&] { return engine.name().files().size() == 2; }));  // the last one is cleared away
    Producer producer = engine.producer(feed);
    publish(producer, Records{with_id(1)});
    return producer.flush().duplicate() == 1;
  };
  CHECK_FALSE(is_duplicate(""));
  CHECK_FALSE(is_duplicate("first"));
  CHECK_FALSE(is_duplicate("second"));
  CHECK_FALSE(is_duplicate(""));
  CHECK(is_duplicate("first"));
}

TEST_CASE("producers and subscribers join and leave under traffic, and no record suffers") {
  constexpr int handlers = 4;
  constexpr std::uint64_t visits = 8;
  constexpr std::uint64_t trades_per_visit = 400;  // all of the alerts fit in one ring
  constexpr std::uint64_t total = handlers * visits * trades_per_visit;
  const TestEngine engine(every_trade_alerts(), 2);
  auto alerts = engine.subscriber<Alert>();

  const auto come_and_go = [&](const std::string& name, bool named) {
    std::uint64_t faults = 0;
    for (std::uint64_t visit = 0; visit < visits; ++visit) {
      auto own_alerts = engine.subscriber<Alert>();
      auto averages = engine.subscriber<Average>();
      const auto forming = engine.subscriber<Candle>({}, true);
      Producer producer = engine.producer(named ? name : "");
      const std::uint64_t end = (visit + 1) * trades_per_visit;
      publish_numbered(producer, name, end - trades_per_visit, end);
      producer.flush();

      AlertAudit audit;
      audit.drain(own_alerts);
      faults += audit.faults + (audit.next_number[name] == end ? 0 : 1);
      for (Average average; average.asset != name || average.version != end;) average = next(averages);
    }
    return faults;
  };
  std::vector<std::future<std::uint64_t>> faults(handlers);
  for (int handler = 0; handler < handlers; ++handler) {
    faults[handler] = std::async(std::launch::async, come_and_go, "A" + std::to_string(handler), handler < 2);
  }
  AlertAudit audit;
  while (audit.received < total) audit.note(next(alerts));
  CHECK(audit.is_clean());
  for (auto& some : faults) CHECK(some.get() == 0);

  CHECK(eventually([&] { return engine.name().files().size() == 2; }));
  CHECK(engine.status_of("").counts.applied() == total / 2);
  CHECK(engine.status_of("A0").counts.applied() == total / 4);
  CHECK(engine.status_of("").producers == 0);
}

}  // namespace
}  // namespace tapeline::testing
