// Subscribers: the logs with their cursors, and the latest values.
#include <future>
#include <map>

#include "ipc/broadcast_ring.hpp"
#include "ipc/engine_link.hpp"
#include "tests/engine/runtime/test_engine.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

void publish_to_assets(Producer& producer, int assets, std::uint64_t begin, std::uint64_t end) {
  for (int asset = 0; asset < assets; ++asset)
    publish_numbered(producer, "A" + std::to_string(asset), begin, end);
  producer.flush();
}

// Follows a latest-value topic of numbered trades. With one interval, each value counts its asset's trades.
template <class Result>
struct Follower {
  explicit Follower(const TestEngine& engine) : subscriber(engine.subscriber<Result>({}, true)) {}

  void note(const Result& result) {
    std::uint64_t count = 0;
    if constexpr (std::is_same_v<Result, Average>) {
      count = result.version;
      torn += result.value == static_cast<double>(count) - (result.count + 1) / 2.0 ? 0 : 1;
    } else {
      count = result.trades.value_or(0);
      torn += result.close == static_cast<double>(count - 1) && !result.closed && result.seq == 0 ? 0 : 1;
    }
    stale += count > counts[result.asset.str()] ? 0 : 1;
    counts[result.asset.str()] = count;
  }

  void follow_until(int assets, std::uint64_t count) {
    for (int asset = 0; asset < assets; ++asset) {
      while (counts["A" + std::to_string(asset)] != count) note(next(subscriber));
    }
    for (const Result& result : drain(subscriber)) note(result);
  }

  Subscriber<Result> subscriber;
  std::map<std::string, std::uint64_t> counts;
  int stale = 0;  // values that repeated one, or went back
  int torn = 0;
};

runtime::Config one_interval() { return config_with({{"intervals", "1m"}}); }

TEST_CASE("a subscriber starts from now, from the start, or just after a cursor") {
  const TestEngine engine(every_trade_alerts(), 3);
  Producer producer = engine.producer();
  publish_to_assets(producer, 10, 0, 10);
  auto from_now = engine.subscriber<Alert>();
  CHECK_FALSE(from_now.wait(std::chrono::milliseconds(5)));
  publish_to_assets(producer, 10, 10, 15);
  CHECK(drain(from_now).size() == 50);

  // Each subscriber takes a few alerts and hands its place to the next.
  AlertAudit audit;
  Cursor cursor;
  while (audit.received < 150) {
    auto alerts = engine.subscriber<Alert>(Cursor::parse(cursor.to_string()));
    for (int count = 0; count < 15; ++count) audit.note(next(alerts));
    cursor = alerts.cursor();
    CHECK(alerts.missed() + alerts.new_epochs() == 0);
  }
  CHECK(audit.is_clean());
  CHECK(cursor == from_now.cursor());
  CHECK_FALSE(engine.subscriber<Alert>(cursor).poll());
}

TEST_CASE("closed candles have a log and a cursor of their own") {
  const TestEngine engine(one_interval());
  Producer producer = engine.producer();
  for (int minute = 0; minute < 4; ++minute)
    publish(producer, Records{{midnight_ns + minute * minute_ns, "X", 1}});
  producer.flush();
  auto first = engine.subscriber<Candle>(Cursor{});
  CHECK(next(first).start_ns == midnight_ns);
  auto second = engine.subscriber<Candle>(first.cursor());
  const auto rest = drain(second);
  REQUIRE(rest.size() == 2);
  CHECK((rest[0].seq == 2 && rest[0].start_ns == midnight_ns + minute_ns));
}

TEST_CASE("a cursor that cannot be this log's is refused, and one from another epoch starts again") {
  const TestEngine engine(every_trade_alerts());
  Producer producer = engine.producer();
  publish_to_assets(producer, 1, 0, 3);
  const std::uint64_t epoch = engine.subscriber<Alert>().cursor().epoch;
  CHECK_THROWS_WITH(engine.subscriber<Alert>(Cursor{epoch, {1, 1}}), ContainsSubstring("1 shard"));
  CHECK_THROWS_WITH(engine.subscriber<Alert>(Cursor{epoch, {100}}), ContainsSubstring("ahead"));
  CHECK_THROWS_AS(engine.subscriber<Average>(Cursor{}), UsageError);

  auto alerts = engine.subscriber<Alert>(Cursor{epoch - 1, {100, 100}});
  CHECK(alerts.new_epochs() == 1);
  CHECK(drain(alerts).size() == 3);
}

TEST_CASE("a subscriber that falls behind, or resumes too late, is told exactly how many it missed") {
  constexpr std::uint64_t total = 40'000;
  const TestEngine engine(every_trade_alerts());
  Producer producer = engine.producer();
  auto behind = engine.subscriber<Alert>();
  publish_to_assets(producer, 1, 0, 100);
  AlertAudit at_first;
  at_first.drain(behind);
  publish_to_assets(producer, 1, 100, total);

  auto resumed = engine.subscriber<Alert>(behind.cursor());
  for (Subscriber<Alert>* alerts : {&behind, &resumed}) {
    AlertAudit audit = at_first;
    audit.drain(*alerts);
    CHECK(audit.skipped > 0);
    CHECK(alerts->missed() == audit.skipped);
    CHECK(audit.received + alerts->missed() == total);
    CHECK(audit.faults == 0);
  }
}

TEMPLATE_TEST_CASE(
    "a follower who joins under traffic gets a snapshot and then updates, with no gap or repeat", "", Average,
    Candle) {
  constexpr int assets = 300;  // more than one step of a snapshot
  constexpr std::uint64_t rounds = 60;
  const TestEngine engine(one_interval(), GENERATE(1, 2));
  // Each asset falls silent while the followers are joining, so a gap would leave it short for good.
  auto traffic = std::async(std::launch::async, [producer = engine.producer()]() mutable {
    for (int asset = 0; asset < assets + static_cast<int>(rounds); ++asset) {
      for (std::uint64_t round = 0; round < rounds; ++round) {
        const int behind = asset - static_cast<int>(round);
        if (behind >= 0 && behind < assets)
          publish_numbered(producer, "A" + std::to_string(behind), round, round + 1);
      }
      if (asset % 4 == 0) producer.flush();
    }
  });
  std::vector<Follower<TestType>> followers;
  while (followers.size() < 12) followers.emplace_back(engine);
  traffic.get();

  for (auto& follower : followers) {
    follower.follow_until(assets, rounds);
    CHECK(follower.stale == 0);
    CHECK(follower.torn == 0);
  }
}

TEMPLATE_TEST_CASE("a lapped follower still ends with every asset's last value, and sees none twice", "",
                   Average, Candle) {
  constexpr int assets = 2'000;
  const TestEngine engine(one_interval());
  Producer producer = engine.producer();
  publish_numbered(producer, "SEEN", 0, 1);
  producer.flush();
  Follower<TestType> follower(engine);
  follower.note(next(follower.subscriber));

  publish_numbered(producer, "OVERWRITTEN", 0, 1);
  const auto link = ipc::EngineLink::open(engine.name().str()).value();
  const auto topic = std::is_same_v<TestType, Average> ? ipc::Topic::averages : ipc::Topic::forming_candles;
  std::uint64_t count = 0;
  for (; *link.shards()[0].ring(topic).written < ipc::LatestRing::capacity + 4 * assets; ++count) {
    publish_to_assets(producer, assets, count, count + 1);
  }

  follower.follow_until(assets, count);
  CHECK(follower.counts["OVERWRITTEN"] == 1);
  CHECK(follower.stale == 0);
  CHECK(follower.torn == 0);
}

TEST_CASE("a trade that leaves the average and the forming candle as they were brings no update") {
  const TestEngine engine(config_with({{"intervals", "1m"}, {"last", "1"}}));
  auto averages = engine.subscriber<Average>();
  auto candles = engine.subscriber<Candle>({}, true);
  Producer producer = engine.producer();
  publish(producer, Records{{midnight_ns, "X", 5, 1}});
  CHECK(next(averages).value == 5);
  CHECK(next(candles).close == 5);

  // The other asset's updates show that a round has gone by.
  publish(producer, Records{{midnight_ns - day_ns, "X", 7, 1}});
  for (const double price : {1, 2}) {
    publish(producer, Records{{midnight_ns, "Y", price, 1}});
    CHECK(next(averages).asset == "Y");
    CHECK(next(candles).asset == "Y");
  }
}

TEST_CASE("a forming candle never comes after its own close") {
  const TestEngine engine(one_interval());
  auto candles = engine.subscriber<Candle>({}, true);
  Follower<Candle> prompt(engine);
  Producer producer = engine.producer();
  publish_to_assets(producer, 1, 0, 1);
  prompt.follow_until(1, 1);
  publish(producer, Records{{midnight_ns + minute_ns, "A0", 2, 1}});
  producer.flush();

  const Candle first = next(candles);
  const Candle second = next(candles);
  CHECK((first.closed && first.start_ns == midnight_ns));
  CHECK((!second.closed && second.start_ns == midnight_ns + minute_ns));
}

}  // namespace
}  // namespace tapeline::testing
