#include "tests/engine/store/rig.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

// Trades and bars over assets of all shards, with gaps between their positions. Returns the outcomes.
Counts publish_positions(Producer& producer, std::uint64_t begin, std::uint64_t end) {
  for (std::uint64_t number = begin; number < end; ++number) {
    const std::string name = std::to_string(number % 7);
    if (number % 5 == 0) {
      Bar bar = bar_at(midnight_ns, 1).as_bar(producer.asset("bars " + name));
      bar.position = 10 * number;
      producer.publish(bar);
    } else {
      const std::string user_id = user_id_for(number);
      Trade trade = numbered_trade(producer.asset(name), number, user_id);
      trade.trade_id.reset();
      trade.position = 10 * number;
      producer.publish(trade);
    }
  }
  return producer.flush();
}

Trade trade_at(Producer& producer, std::string_view asset, std::uint64_t position) {
  return {.time_ns = midnight_ns, .asset = producer.asset(asset), .amount = 1, .position = position};
}

TEST_CASE("a feed that is opened again is told where to resume, and what it repeats is dropped") {
  const std::size_t shards = GENERATE(1, 2);
  const std::string_view between = GENERATE("ephemeral", "nothing", "restart", "retain");
  CAPTURE(shards, between);
  const ScratchDirectory scratch;
  runtime::Config config = config_with();
  if (between == "retain") config.retention = {.trades_ns = day_ns, .bars_ns = day_ns};
  TestEngine engine;
  if (between != "ephemeral") engine.store_in(scratch.path("data"));
  engine.start(config, shards);
  {
    Producer producer = engine.producer("feed");
    CHECK(producer.resume_position() == 0);
    CHECK(publish_positions(producer, 0, 1'000).applied() == 1'000);
  }
  if (between == "restart" || between == "retain") {
    engine.stop();
    engine.start(config, shards);
  }
  Producer producer = engine.producer("feed");
  CHECK(producer.resume_position() == 9'991);
  const Counts counts = publish_positions(producer, 600, 1'500);
  CHECK((counts.duplicate() == 400 && counts.applied() == 500));
  CHECK(producer.resume_position() == 14'991);
  CHECK(engine.status_of("feed").counts.applied() == 1'500);
  CHECK(engine.producer("another").resume_position() == 0);
}

TEST_CASE("each source has its own positions, whichever producers select it") {
  StoreRig rig(config_with(), GENERATE(1, 2));
  const std::array<std::uint64_t, 3> sources{1, 2, UINT64_MAX};
  {
    Producer producer = rig.engine().producer();
    for (std::uint64_t position = 0; position < 300; ++position) {
      for (std::size_t index = 0; index < sources.size(); ++index) {
        producer.select_source(sources.at(index));
        if (position < 100 * (index + 1))
          producer.publish(trade_at(producer, std::to_string(position % 5), position));
      }
    }
    CHECK(producer.flush().applied() == 600);
  }
  rig.restart();
  Producer producer = rig.engine().producer("named");
  CHECK(producer.resume_position() == 0);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    producer.select_source(sources.at(index));
    CHECK(producer.resume_position() == 100 * (index + 1));
    producer.publish(trade_at(producer, "X", 199));
  }
  CHECK(producer.flush().duplicate() == 2);
  CHECK(rig.ask<StoredTrade>().size() == 601);
}

TEST_CASE("a rejected record uses up its position, and one without a position is never dropped") {
  StoreRig rig(config_with());
  for (const Outcome outcome : {Outcome::negative_amount, Outcome::duplicate}) {
    {
      Producer producer = rig.engine().producer("feed");
      Trade trade = trade_at(producer, "X", 7);
      trade.amount = -1;
      producer.publish(trade);
      producer.publish(Trade{.time_ns = midnight_ns, .asset = trade.asset, .amount = 1});
      const Counts counts = producer.flush();
      CHECK((counts[outcome] == 1 && counts.applied() == 1));
    }
    rig.restart();
  }
}

TEST_CASE("a misuse of positions throws, and publishes nothing") {
  const TestEngine engine(config_with(), 2);
  Producer unnamed = engine.producer();
  CHECK_THROWS_AS(unnamed.publish(trade_at(unnamed, "X", 1)), UsageError);
  CHECK_THROWS_AS(unnamed.resume_position(), UsageError);
  CHECK_THROWS_AS(unnamed.select_source(0), UsageError);
  CHECK(unnamed.flush().total() == 0);

  Producer producer = engine.producer("feed");
  producer.publish(trade_at(producer, "X", 5));
  for (const char* asset : {"A", "B", "C", "X"}) {
    for (const std::uint64_t position : {5UL, 4UL, UINT64_MAX})
      CHECK_THROWS_AS(producer.publish(trade_at(producer, asset, position)), UsageError);
  }
  producer.publish(trade_at(producer, "X", UINT64_MAX - 1));
  CHECK((producer.flush().applied() == 2 && producer.published() == 2));
  CHECK(producer.resume_position() == UINT64_MAX);
}

}  // namespace
}  // namespace tapeline::testing
