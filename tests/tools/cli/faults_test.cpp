// Processes that are killed, paused or faulty, and the others that must not suffer for it.
#include <csignal>
#include <cstring>

#include "ipc/control.hpp"
#include "ipc/feed_session.hpp"
#include "ipc/input_messages.hpp"
#include "tests/model/market.hpp"
#include "tests/support/clients.hpp"
#include "tests/support/numbered_trades.hpp"
#include "tests/tools/cli/expect_run.hpp"

namespace tapeline::testing {
namespace {

constexpr int killed = 128 + SIGKILL;

// An engine for which each numbered trade is an alert, with a subscriber and a feed that behave well.
struct Floor {
  EngineName name;
  Server server{name, {"--quantile", lowest_quantile}};
  Subscriber<Alert> alerts{{.engine = name.str(), .idle = Idle::sleep}};
  Producer bystander = producer("bystander");
  AlertAudit audit;

  Producer producer(const std::string& feed) const { return Producer({name.str(), feed, patience}); }
  ipc::FeedStatus status_of(std::string_view feed) const { return status_of_feed(name.str(), feed); }

  bool bystander_is_served() {
    publish_numbered(bystander, "BYSTANDER", bystander.published(), bystander.published() + 100);
    const bool applied = bystander.flush().applied() == bystander.published();
    audit.drain(alerts);
    return applied && audit.next_number["BYSTANDER"] == bystander.published();
  }

  // Opening a feed waits until all that its last producer wrote has been applied.
  std::uint64_t applied_in_the_end(const std::string& feed) const {
    producer(feed);
    return status_of(feed).counts.applied();
  }

  bool becomes(EngineState state) const {
    return eventually([&] { return alerts.engine_state() == state; });
  }
};

// So few that no subscriber is lapped, however late it is to read them.
constexpr std::uint64_t ringful = 15'000;

TEST_CASE_METHOD(Floor, "a producer killed between a message's body and its header shows nothing of it") {
  Process victim([&] {
    auto session = ipc::FeedSession::join(ipc::EngineLink::open(name.str()).value(), "victim").value();
    ipc::try_write_asset(session.ring(0), 0, "X");
    for (std::uint64_t number = 0; number < 10; ++number) {
      ipc::try_write(session.ring(0), numbered_trade({}, number, user_id_for(number)), 0);
    }
    ipc::try_write(session.ring(0), ipc::InputKind::trade, 0, ipc::trade_bytes, [](ipc::ByteWriter body) {
      body.put(std::uint64_t{0}, midnight_ns, 666.0, 666.0);
      raise(SIGKILL);
    });
    return 0;
  });
  REQUIRE(victim.finish() == killed);
  CHECK(bystander_is_served());

  Producer successor = producer("victim");
  CHECK(status_of("victim").counts.total() == 10);
  CHECK(status_of("victim").rings_set_aside == 0);
  publish_numbered(successor, "X", 10, 20);
  successor.flush();
  audit.drain(alerts);
  CHECK(audit.next_number["X"] == 20);
  CHECK(audit.is_clean());
}

TEST_CASE_METHOD(Floor, "producers killed at random moments leave whole records in order, and no segment") {
  Random random(1);
  std::uint64_t applied = 0;
  for (int round = 0; round < 20; ++round) {
    const std::int64_t life_us = random.between(1, 200);
    Process victim([&] {
      Producer feed = producer("victim");
      // The kernel sends the signal, so it falls on any instruction however the processes are scheduled.
      sigevent event{.sigev_signo = SIGKILL, .sigev_notify = SIGEV_SIGNAL};
      timer_t timer{};
      const itimerspec life{.it_value = {.tv_nsec = life_us * microsecond_ns}};
      if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return 1;
      timer_settime(timer, 0, &life, nullptr);
      publish_numbered(feed, "X", applied, applied + ringful);
      return ::pause();
    });
    REQUIRE(victim.finish() == killed);
    applied = applied_in_the_end("victim");
    REQUIRE(bystander_is_served());
    REQUIRE(audit.next_number["X"] == applied);
  }
  CHECK(applied > 0);
  CHECK(audit.is_clean());
  CHECK(status_of("victim").counts.total() == applied);
  CHECK(eventually([&] { return name.files().size() == 3; }));  // the engine, its socket and the bystander
}

TEST_CASE_METHOD(Floor, "a paused producer keeps its feed, holds up no other, and goes on when resumed") {
  Process sleeper([&] {
    auto session = ipc::FeedSession::join(ipc::EngineLink::open(name.str()).value(), "sleeper").value();
    ipc::try_write_asset(session.ring(0), 0, "X");
    ipc::try_write(session.ring(0), ipc::InputKind::trade, 0, ipc::trade_bytes, [](ipc::ByteWriter body) {
      body.put(std::uint64_t{0}, midnight_ns);
      raise(SIGSTOP);
      body.put(0.0, 1.0);
    });
    return 0;
  });
  const std::string state_path = "/proc/" + std::to_string(sleeper.id()) + "/status";
  REQUIRE(eventually([&] { return run({"grep", "-q", "(stopped)", state_path}).status == 0; }));

  CHECK(bystander_is_served());
  CHECK_THROWS_WITH(producer("sleeper"), ContainsSubstring("already open"));
  CHECK(status_of("sleeper").counts.total() == 0);

  sleeper.resume();
  CHECK(sleeper.finish() == 0);
  CHECK(applied_in_the_end("sleeper") == 1);
  audit.drain(alerts);
  CHECK(audit.next_number["X"] == 1);
  CHECK(audit.is_clean());
}

TEST_CASE_METHOD(Floor, "a paused subscriber holds up nobody, and is told exactly what it missed") {
  constexpr std::uint64_t total = 60'000;
  Command watch(tapeline("watch alerts --name " + name.str()));
  watch.wait_for_note("watching");
  watch.pause();
  publish_numbered(bystander, "X", 0, total);
  CHECK(bystander.flush().applied() == total);

  watch.resume();
  REQUIRE(eventually([&] { return watch.output().find("\"seq\":60000,") != std::string::npos; }));
  CHECK(watch.end_with(SIGINT) == 1);
  const Rows rows = rows_of_json_lines(watch.output());
  const std::uint64_t missed = total - rows.size();
  CHECK_THAT(watch.errors(), ContainsSubstring("missed " + std::to_string(missed) + " results"));
  CHECK(rows.at(0).at("seq") == std::to_string(missed + 1));
}

TEST_CASE_METHOD(Floor, "while the engine is paused it is seen as stalled, and a full ring drops nothing") {
  CHECK(becomes(EngineState::running));
  Producer feed = producer("feed");
  const Asset asset = feed.asset("X");
  server.pause();
  PublishStatus status = PublishStatus::published;
  while (status == PublishStatus::published) {
    status = feed.try_publish(numbered_trade(asset, feed.published(), user_id_for(feed.published())));
  }
  CHECK(status == PublishStatus::full);
  CHECK(becomes(EngineState::stalled));
  const Finished report = run(tapeline("status --name " + name.str()));
  CHECK(report.status == 1);
  check_rows(rows_of_json_lines(report.output), {{{"state", "stalled"}}});

  Process alarm([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return kill(server.id(), SIGCONT);
  });
  publish_numbered(feed, "X", feed.published(), ringful);
  CHECK(feed.flush().applied() == ringful);
  audit.drain(alerts);
  CHECK(audit.received == ringful);
  CHECK(audit.is_clean());
  CHECK(becomes(EngineState::running));
}

TEST_CASE_METHOD(Floor, "clients see a killed engine as dead, and take what it left unread to the next one") {
  CHECK(bystander_is_served());
  server.pause();
  publish_numbered(bystander, "BYSTANDER", 100, 300);
  CHECK(server.end_with(SIGKILL) == killed);
  CHECK(alerts.engine_state() == EngineState::dead);
  CHECK(run(tapeline("status --name " + name.str())).status == 1);

  Server second(name, {"--quantile", lowest_quantile});
  CHECK(bystander.flush().applied() == 300);
  while (audit.received < 300) audit.note(next(alerts));
  CHECK(audit.is_clean());
  CHECK(alerts.new_epochs() == 1);
  CHECK(becomes(EngineState::running));

  CHECK(second.end_with(SIGTERM) == 0);
  CHECK(alerts.engine_state() == EngineState::stopped);
  CHECK(name.files().empty());
}

TEST_CASE_METHOD(Floor, "clients that say nothing, talk nonsense or leave half-way do not harm the engine") {
  const auto silent = ipc::Connection::to_engine(name.str());
  for (const auto kind : {ipc::PacketKind::join, ipc::PacketKind::status, ipc::PacketKind::follow}) {
    ipc::Connection::to_engine(name.str()).value().send(kind, "\3");
  }
  ipc::Connection::to_engine(name.str()).value().send(ipc::PacketKind::join, "quitter");
  const auto ask = [&](ipc::PacketKind kind, std::string_view payload) {
    return ipc::Connection::to_engine(name.str()).value().ask(kind, payload);
  };
  CHECK_THROWS_WITH(ask(ipc::PacketKind::data, ""), "no such request");
  CHECK_THROWS_WITH(ask(ipc::PacketKind::follow, "\xFF"), "no such topic");
  CHECK_THROWS_WITH(ask(ipc::PacketKind::join, std::string(5'000, 'x')), ContainsSubstring("48 bytes"));

  CHECK(bystander_is_served());
  CHECK(eventually([&] { return name.files().size() == 3; }));
  CHECK(server.end_with(SIGTERM) == 0);
}

}  // namespace
}  // namespace tapeline::testing
