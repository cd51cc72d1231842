// Engines that start late, stop and start again, and the clients that live through it.
#include <atomic>
#include <future>

#include "ipc/feed_session.hpp"
#include "ipc/input_messages.hpp"
#include "tests/engine/runtime/test_engine.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using std::chrono::milliseconds;

TEST_CASE("clients that start before the engine wait for it") {
  TestEngine engine;
  auto alert = std::async(std::launch::async, [&] {
    auto alerts = engine.subscriber<Alert>(Cursor{});
    return next(alerts);
  });
  auto average = std::async(std::launch::async, [&] {
    auto averages = engine.subscriber<Average>();
    return next(averages);
  });
  auto counts = std::async(std::launch::async, [&] {
    Producer producer = engine.producer();
    publish_numbered(producer, "X", 7, 8);
    return producer.flush();
  });
  CHECK(counts.wait_for(milliseconds(50)) == std::future_status::timeout);

  engine.start(config_with());
  CHECK(counts.get().applied() == 1);
  CHECK(alert.get().trade_id == 7);
  CHECK(average.get().value == 7);
}

TEST_CASE("a client that has waited long enough says how to start the engine") {
  const EngineName name;
  const auto remedy = ContainsSubstring("tapeline serve --name " + name.str());
  CHECK_THROWS_WITH(Producer({.engine = name.str(), .timeout = milliseconds(10)}), remedy);
  CHECK_THROWS_WITH(Subscriber<Alert>({.engine = name.str(), .timeout = milliseconds(0)}), remedy);
}

TEST_CASE("a subscriber's timeout also holds once its engine has ended") {
  TestEngine engine(config_with());
  Subscriber<Alert> alerts({.engine = engine.name().str(), .idle = Idle::sleep, .timeout = milliseconds(10)});
  engine.stop();
  CHECK_THROWS_WITH(alerts.wait(patience), ContainsSubstring("no engine named"));
}

TEST_CASE("a closing producer passes on more unread records than the new engine's ring holds") {
  TestEngine engine(config_with(), 3);
  std::uint64_t published = 0;
  {
    Producer producer = engine.producer("desk");
    engine.stop();
    for (std::uint64_t number = 0; number < 3 * ipc::InputRing::capacity; ++number) {
      (void)producer.try_publish(numbered_trade(producer.asset(std::to_string(number % 30)), number));
    }
    published = producer.published();
    engine.start(config_with(), 1);
  }
  REQUIRE(published > 2 * ipc::InputRing::capacity);
  CHECK(eventually([&] { return engine.status_of("desk").counts.applied() == published; }));
}

TEST_CASE("a stopping engine applies what is in the rings, and leaves its results readable") {
  TestEngine engine(every_trade_alerts(), 2);
  auto alerts = engine.subscriber<Alert>();
  Producer producer = engine.producer();
  publish_numbered(producer, "X", 0, 5'000);
  engine.stop();

  CHECK(engine.name().files().empty());
  CHECK(producer.flush().applied() == 5'000);
  CHECK(alerts.engine_state() == EngineState::stopped);
  CHECK(drain(alerts).size() == 5'000);
}

TEST_CASE("followers of an engine that stops under traffic end with its last values") {
  TestEngine engine(config_with({{"intervals", "1m"}}));
  auto averages = engine.subscriber<Average>();
  auto candles = engine.subscriber<Candle>({}, true);
  // Not a Producer, which could not tell its counts with records still unread.
  auto session = ipc::FeedSession::join(ipc::EngineLink::open(engine.name().str()).value(), "").value();
  REQUIRE(ipc::try_write_asset(session.ring(0), 0, "X"));
  {
    const std::jthread traffic([&](const std::stop_token& stop) {
      for (std::uint64_t number = 0; !stop.stop_requested(); std::this_thread::yield()) {
        number += ipc::try_write(session.ring(0), numbered_trade({}, number), 0) ? 1 : 0;
      }
    });
    next(averages);
    engine.stop();
  }
  const std::uint64_t applied = session.counts().applied();
  const auto last_averages = drain(averages);
  const auto last_candles = drain(candles);
  REQUIRE_FALSE((last_averages.empty() || last_candles.empty()));
  CHECK(last_averages.back().version == applied);
  CHECK(last_candles.back().trades.value_or(0) == applied);
}

TEST_CASE("clients carry on through a restart, even to another number of shards") {
  TestEngine engine(every_trade_alerts(), 1);
  auto alerts = engine.subscriber<Alert>();
  auto averages = engine.subscriber<Average>();
  Producer producer = engine.producer("desk");
  for (const char* asset : {"A0", "A1", "A2"}) publish_numbered(producer, asset, 0, 100);
  producer.flush();
  const std::uint64_t first_epoch = alerts.cursor().epoch;

  engine.stop();
  for (const char* asset : {"A0", "A1", "A2"}) publish_numbered(producer, asset, 100, 110);
  engine.start(every_trade_alerts(), 3);
  for (const char* asset : {"A0", "A1", "A2"}) publish_numbered(producer, asset, 110, 120);
  CHECK(producer.flush().applied() == 360);
  CHECK(producer.new_epochs() == 1);

  AlertAudit audit;
  while (audit.received < 360) audit.note(next(alerts));
  CHECK(audit.is_clean());
  CHECK(alerts.new_epochs() == 1);
  CHECK(alerts.missed() == 0);
  CHECK(alerts.cursor().epoch != first_epoch);
  CHECK(alerts.cursor().seq.size() == 3);

  // The new engine's versions are lower than the old one's, and must get through all the same.
  Average average;
  while (average.value != 114.5) average = next(averages);
  CHECK(average.version == 20);
  CHECK(averages.new_epochs() == 1);
}

TEST_CASE("restarts under traffic lose and repeat no record") {
  TestEngine engine(every_trade_alerts());
  auto alerts = engine.subscriber<Alert>();
  AlertAudit audit;
  std::atomic<std::uint64_t> received = 0;
  Counts counts;
  std::uint64_t published = 0;
  {
    const std::jthread traffic([&, producer = engine.producer("desk")](const std::stop_token& stop) mutable {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(milliseconds(1))) {
        // Never so far ahead that the subscriber is lapped. A producer rejoins only when it is called.
        if (published > received + 10'000) {
          producer.flush();
          continue;
        }
        publish_numbered(producer, "X", published, published + 50);
        published += 50;
      }
      counts = producer.flush();
    });
    for (std::uint64_t restarts = 0; restarts < 3; ++restarts) {
      for (int count = 0; count < 2'000 || alerts.new_epochs() != restarts; ++count, ++received) {
        audit.note(next(alerts));
      }
      engine.stop();
      engine.start(every_trade_alerts());
    }
  }
  while (audit.received < published) audit.note(next(alerts));
  CHECK(audit.is_clean());
  CHECK(counts.applied() == published);
}

TEST_CASE("with no engine a producer fills its ring, says so, and later delivers all of it") {
  TestEngine engine(config_with());
  Producer producer({.engine = engine.name().str(), .timeout = milliseconds(20)});
  const Asset asset = producer.asset("X");
  engine.stop();

  const auto try_next = [&] { return producer.try_publish(numbered_trade(asset, producer.published())); };
  CHECK(eventually([&] {
    while (try_next() == PublishStatus::published) continue;
    return try_next() == PublishStatus::no_engine;
  }));
  CHECK(producer.published() == ipc::InputRing::capacity - 1);  // the asset's name took a slot
  CHECK_THROWS_WITH(producer.publish(numbered_trade(asset, 0)), ContainsSubstring("no engine"));
  CHECK_THROWS_WITH(producer.flush(), ContainsSubstring("no engine"));

  engine.start(config_with());
  CHECK(producer.flush().applied() == producer.published());
}

}  // namespace
}  // namespace tapeline::testing
