// A client takes one call at a time, through a handle that is open, and a call that waits can be given up.
#include <atomic>
#include <functional>
#include <future>
#include <mutex>

#include "ipc/input_ring.hpp"
#include "tests/ipc/c/c_clients.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

// After this many calls in a row, a thread takes the guard's quick way.
constexpr int calls_to_be_favoured = 100;

template <class Work>
void on_threads(int count, Work work) {
  std::vector<std::future<void>> threads(count);
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (auto& thread : threads) thread.get();
}

// Three threads call until they have often met. `try_call` returns whether it was let in, and this how often.
std::uint64_t hammer(const std::function<bool()>& try_call, bool with_pauses) {
  std::atomic<std::uint64_t> successes = 0;
  std::atomic<std::uint64_t> refusals = 0;
  std::atomic<int> threads = 0;
  on_threads(3, [&] {
    // The pauses of the others let the first thread become favoured, again and again.
    const bool pauses = threads++ != 0 && with_pauses;
    // Relaxed, so that only the guard orders the calls.
    while (successes.load(std::memory_order_relaxed) < 20'000 ||
           refusals.load(std::memory_order_relaxed) < 200) {
      (try_call() ? successes : refusals).fetch_add(1, std::memory_order_relaxed);
      if (pauses) std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
  return successes;
}

TEST_CASE("of the calls of threads that share a Producer, exactly those that were let in are applied") {
  const TestEngine engine(config_with());
  Producer producer = engine.producer();
  const std::string user_id(100, 'u');  // takes several slots
  const Trade trade = {midnight_ns, producer.asset("X"), 1, 1, user_id};
  const auto try_call = [&] {
    try {
      producer.publish(trade);
      return true;
    } catch (const UsageError&) {
      return false;
    }
  };
  const std::uint64_t successes = hammer(try_call, GENERATE(false, true));
  const Counts counts = producer.flush();  // throws if the ring was set aside
  CHECK((counts.applied() == successes && counts.total() == successes));
  CHECK(producer.published() == successes);
}

TEST_CASE("of the calls of threads that share a C handle, exactly those that were let in are applied") {
  const TestEngine engine(config_with());
  const Handle feed(tapeline_open_producer, engine);
  const std::vector trades(3, plain_trade(*feed));
  const auto try_call = [&] {
    return said(tapeline_publish_trades, *feed, trades.data(), trades.size()) == "ok";
  };
  const std::uint64_t successes = hammer(try_call, GENERATE(false, true));
  CHECK(applied_by(*feed) == successes * trades.size());
}

TEST_CASE("threads that take turns, or hand a Producer on, are never refused") {
  const TestEngine engine(config_with());
  Producer producer = engine.producer();
  const Trade trade = {midnight_ns, producer.asset("X"), 1, 1};
  const int calls_a_turn = GENERATE(1, calls_to_be_favoured + 0);
  std::mutex mutex;
  const auto take_turns = [&] {
    for (int turn = 0; turn < 100; ++turn) {
      std::this_thread::yield();
      const std::scoped_lock lock(mutex);
      for (int call = 0; call < calls_a_turn; ++call) producer.publish(trade);
    }
  };
  on_threads(3, take_turns);
  for (int heir = 0; heir < 3; ++heir) on_threads(1, take_turns);
  CHECK(producer.flush().applied() == 600U * calls_a_turn);
}

TEST_CASE("a call from within a call is refused, on its own thread or another") {
  const TestEngine engine(config_with());
  std::function<void()> intrude;
  Subscriber<Alert> alerts({.engine = engine.name().str(), .while_waiting = [&] { intrude(); }});
  const bool on_own_thread = GENERATE(true, false);
  intrude = [&] { on_own_thread ? void(alerts.poll()) : on_threads(1, [&] { alerts.poll(); }); };
  for (int calls = GENERATE(0, calls_to_be_favoured + 0); calls > 0; --calls) alerts.poll();
  CHECK_THROWS_WITH(alerts.wait(patience), ContainsSubstring("Subscriber is in the middle of another call"));
  CHECK_FALSE(alerts.poll());
}

TEST_CASE("a client that has been moved from refuses calls until it is assigned to") {
  const TestEngine engine(config_with());
  std::vector<Producer> producers;
  producers.push_back(engine.producer());
  const Trade trade = {midnight_ns, producers[0].asset("X"), 1, 1};
  Producer heir = std::move(producers[0]);
  CHECK_THROWS_WITH(producers[0].publish(trade), ContainsSubstring("moved from"));
  heir.publish(trade);
  producers[0] = std::move(heir);
  CHECK(producers[0].flush().applied() == 1);

  std::optional alerts = engine.subscriber<Alert>();
  const auto alerts_heir = std::move(*alerts);
  CHECK_THROWS_AS(alerts->poll(), UsageError);
}

struct Impatience {};

TEST_CASE("each kind of wait can be given up, and the client goes on") {
  TestEngine engine;
  bool is_patient = false;
  const auto while_waiting = [&] {
    if (!is_patient) throw Impatience();
  };
  const ProducerOptions producer_options{engine.name().str(), "", patience, while_waiting};
  const SubscriberOptions subscriber_options{.engine = engine.name().str(), .while_waiting = while_waiting};
  CHECK_THROWS_AS(Producer(producer_options), Impatience);
  CHECK_THROWS_AS(Subscriber<Alert>(subscriber_options), Impatience);

  engine.start(every_trade_alerts());
  is_patient = true;
  Producer producer(producer_options);
  Subscriber<Alert> alerts(subscriber_options);
  producer.select_source(1);
  is_patient = false;
  CHECK_THROWS_AS(alerts.wait(patience), Impatience);

  engine.stop();
  const std::vector trades(2 * ipc::InputRing::capacity, Trade{midnight_ns, producer.asset("X"), 1, 1});
  CHECK_THROWS_AS(producer.publish(trades), Impatience);
  const std::uint64_t published = producer.published();
  CHECK(published == ipc::InputRing::capacity - 1);  // the asset's name took a slot
  CHECK_THROWS_AS(producer.publish(trades.front()), Impatience);
  CHECK_THROWS_AS(producer.flush(), Impatience);
  CHECK_THROWS_AS(producer.resume_position(), Impatience);

  is_patient = true;
  engine.start(every_trade_alerts());
  producer.publish(trades.front());
  CHECK(producer.flush().applied() == published + 1);
  CHECK(next(alerts).seq == 1);
}

TEST_CASE("a C handle cannot be closed under a blocked call, which can be given up") {
  struct Signals {
    std::atomic<bool> is_waiting = false;
    std::atomic<bool> should_stop = false;
  } signals;
  const auto give_up = [](void* context) {
    auto& shared = *static_cast<Signals*>(context);
    shared.is_waiting = true;
    return shared.should_stop ? 1 : 0;
  };
  const TestEngine engine(config_with());
  const Handle alerts(tapeline_open_alerts, engine, {.give_up = give_up, .context = &signals});
  tapeline_alert alert;
  auto blocked =
      std::async(std::launch::async, [&] { return said(tapeline_wait_alert, *alerts, INT64_MAX, &alert); });
  CHECK(eventually([&] { return signals.is_waiting.load(); }));
  CHECK_THAT(said(tapeline_close, *alerts), misuse("this handle is in the middle of another"));
  signals.should_stop = true;
  CHECK_THAT(blocked.get(), ContainsSubstring("gave_up: "));
  CHECK(said(tapeline_poll_alert, *alerts, &alert) == "no_result");
  CHECK(said(tapeline_close, *alerts) == "ok");
}

TEST_CASE("of threads that race to use and close a C handle, exactly one closes it") {
  const TestEngine engine(config_with());
  for (int round = 0; round < 200; ++round) {
    const Handle alerts(tapeline_open_alerts, engine);
    std::atomic<int> closes = 0;
    on_threads(3, [&] {
      tapeline_alert alert;
      for (std::string text; text != "misuse: this handle has been closed";) {
        for (int polls = 0; polls < round; ++polls) tapeline_poll_alert(*alerts, &alert, nullptr);
        text = said(tapeline_close, *alerts);
        if (text == "ok") ++closes;
      }
    });
    REQUIRE(closes.load() == 1);
  }
}

TEST_CASE("NULL arguments and handles of the wrong kind are refused, and cost no result") {
  const TestEngine engine(every_trade_alerts());
  const Handle feed(tapeline_open_producer, engine);
  const Handle alerts(tapeline_open_alerts, engine);
  const tapeline_trade trade = plain_trade(*feed);
  must(tapeline_publish_trade, *feed, &trade);
  must(tapeline_publish_trades, *feed, nullptr, 0);
  CHECK(applied_by(*feed) == 1);

  std::uint64_t number = 0;
  for (const std::string& text :
       {said(tapeline_get_asset, *feed, nullptr, &number), said(tapeline_get_asset, *feed, "X", nullptr),
        said(tapeline_publish_trade, *feed, nullptr), said(tapeline_try_publish_trade, *feed, nullptr),
        said(tapeline_publish_bar, *feed, nullptr), said(tapeline_try_publish_bar, *feed, nullptr),
        said(tapeline_publish_trades, *feed, nullptr, 1), said(tapeline_publish_bars, *feed, nullptr, 1),
        said(tapeline_published, *feed, nullptr), said(tapeline_new_epochs, *feed, nullptr),
        said(tapeline_poll_alert, *alerts, nullptr), said(tapeline_wait_alert, *alerts, 0, nullptr),
        said(tapeline_get_cursor, *alerts, nullptr), said(tapeline_missed, *alerts, nullptr),
        said(tapeline_engine_state, *alerts, nullptr)}) {
    CHECK_THAT(text, misuse("is NULL"));
  }
  tapeline_candle candle;
  CHECK_THAT(said(tapeline_publish_trade, *alerts, &trade), misuse("is a subscriber to alerts"));
  CHECK_THAT(said(tapeline_poll_candle, *alerts, &candle), misuse("is a subscriber to alerts"));
  CHECK_THAT(said(tapeline_missed, *feed, &number), misuse("is a producer"));
  CHECK(tapeline_missed(*feed, &number, nullptr) == TAPELINE_MISUSE);
  for (const tapeline_handle unknown : {tapeline_handle{0}, tapeline_handle{1}, trade.asset, UINT64_MAX}) {
    CHECK_THAT(said(tapeline_flush, unknown, nullptr), misuse("is not a handle"));
  }
  CHECK(got<tapeline_alert>(tapeline_poll_alert, *alerts).seq == 1);
}

TEST_CASE("a closed handle stays closed when another client has its place in the table") {
  const TestEngine engine(config_with());
  const Handle kept(tapeline_open_producer, engine);
  const tapeline_handle stale = *Handle(tapeline_open_alerts, engine);
  for (int opened = 0; opened < 4097; ++opened) {
    const Handle later(tapeline_open_alerts, engine);
    REQUIRE(said(tapeline_close, stale) == "misuse: this handle has been closed");
    REQUIRE(got(tapeline_missed, *later) == 0);
  }
  tapeline_alert alert;
  CHECK_THAT(said(tapeline_poll_alert, stale, &alert), misuse("has been closed"));
  CHECK(said(tapeline_flush, *kept, nullptr) == "ok");
}

}  // namespace
}  // namespace tapeline::testing
