// Producers that write rubbish into their own shared memory.
#include <algorithm>
#include <csignal>
#include <limits>

#include "ipc/feed_session.hpp"
#include "ipc/input_messages.hpp"
#include "tests/model/market.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/clients.hpp"
#include "tests/support/numbered_trades.hpp"
#include "tests/tools/cli/process.hpp"

namespace tapeline::testing {
namespace {

constexpr std::string_view every_kind_of_view = R"(
  [outliers.amount]
  [outliers.notional]
  field = "notional"
  tz = "Australia/Lord_Howe"
  [candles.local]
  intervals = ["1s", "7h", "1w", "120mo"]
  tz = "Pacific/Apia"
  offset = "-9h30m"
  grace = "0"
  [averages.weighted]
  weighted = true
)";

struct Target {
  ScratchDirectory directory;
  EngineName name;
  Server server{name, {"--config", directory.write("views.toml", every_kind_of_view)}, 2};
  Subscriber<Average> averages{{.engine = name.str()}};
  Subscriber<Candle> candles{{.engine = name.str(), .forming = true}};
  Producer bystander{{name.str(), "bystander", std::chrono::seconds(1)}};

  // Of the producer that joined last.
  ipc::Segment newest_segment() const {
    const std::string prefix = ipc::feed_segment_prefix(name.str());
    long long newest = 0;
    for (const std::string& path : shared_files(prefix)) {
      newest = std::max(newest, std::stoll(path.substr(path.rfind('.') + 1)));
    }
    return ipc::Segment::open(prefix + std::to_string(newest), ipc::Segment::Mode::read_write).value();
  }

  void check_unharmed() {
    INFO(server.errors());
    REQUIRE_FALSE(server.poll());
    for (const char* asset : {"A0", "A1", "A2"}) {
      publish_numbered(bystander, asset, bystander.published(), bystander.published() + 10);
    }
    REQUIRE(bystander.flush().applied() == bystander.published());
    drain(averages);
    drain(candles);
  }

  void check_stops_cleanly() {
    CHECK(eventually([&] { return name.files().size() == 3; }));
    const int status = server.end_with(SIGTERM);
    INFO(server.errors());
    CHECK(status == 0);
  }
};

// Any eight bytes, but often those of an extreme or a plausible number.
std::uint64_t awkward_word(Random& random) {
  using Limits = std::numeric_limits<double>;
  switch (random.between(0, 4)) {
    case 0:
      return std::bit_cast<std::uint64_t>(
          random.pick({0.0, -0.0, 1.0, Limits::max(), Limits::lowest(), Limits::min(), Limits::denorm_min(),
                       Limits::infinity(), pack(std::nullopt)}));
    case 1:
      return random.pick<std::int64_t>(
          {INT64_MIN, INT64_MAX, earliest_time_ns, -1, millisecond_ns, 366 * day_ns});
    case 2:
      return random.between(earliest_time_ns, midnight_ns);
    case 3:
      return random.between(0, 366 * day_ns);
    default:
      return random.engine()();
  }
}

TEST_CASE_METHOD(Target,
                 "random bytes anywhere in a producer's segment harm neither the engine nor another feed") {
  for (const std::uint64_t seed : seeds(40)) {
    CAPTURE(seed);
    Random random(seed);
    auto session = ipc::FeedSession::join(ipc::EngineLink::open(name.str()).value(), "").value();
    const ipc::Segment segment = newest_segment();
    const auto scribble = [&](char* start, std::size_t size, int bytes) {
      for (; bytes > 0; --bytes) start[random.engine()() % size] = static_cast<char>(random.engine()());
    };

    // Half of the time the engine meets the damage as it is done, and half of the time all at once.
    if (seed % 2 == 0) server.pause();
    const std::uint32_t shard = ipc::shard_of("X", 2);
    ipc::try_write_asset(session.ring(shard), 0, "X");
    auto& lane = ipc::FeedLayout::parts(segment.data(), 2)[shard];
    for (std::uint64_t number = 0; number < 500; ++number) {
      ipc::try_write(session.ring(shard), numbered_trade({}, number, user_id_for(number)), 0);
      scribble(reinterpret_cast<char*>(&lane), 1'000 * sizeof(ipc::InputSlot), 1);
    }
    scribble(static_cast<char*>(segment.data()), segment.size(), random.pick({100, 10'000, 1'000'000}));
    server.resume();
    check_unharmed();
  }
  CHECK(status_of_feed(name.str(), "").rings_set_aside > 0);
  check_stops_cleanly();
}

TEST_CASE_METHOD(Target, "well-formed messages full of awkward numbers are each counted, and harm nothing") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    Random random(seed);
    auto session = ipc::FeedSession::join(ipc::EngineLink::open(name.str()).value(), "").value();
    const std::string asset = "\xFF\n" + std::to_string(seed);
    ipc::InputWriter& ring = session.ring(ipc::shard_of(asset, 2));
    ipc::try_write_asset(ring, 0, asset);
    for (int count = 0; count < 3'000; ++count) {
      const bool bar = random.chance(seed % 2 == 0 && count < 2'000 ? 1 : 0.2);
      ipc::try_write(ring, bar ? ipc::InputKind::bar : ipc::InputKind::trade_with_id, 0, ipc::bar_bytes,
                     [&](ipc::ByteWriter body) {
                       for (int word = 0; word < 7; ++word) body.put(awkward_word(random));
                     });
    }
    CHECK(eventually([&] { return session.all_released() || server.poll(); }));
    check_unharmed();
    CHECK(session.counts().total() == 3'000);
    CHECK(session.counts().applied() > 0);
  }
  check_stops_cleanly();
}

TEST_CASE_METHOD(Target, "a message that no producer could have written has its ring set aside") {
  using enum ipc::InputKind;
  const std::uint32_t own = ipc::shard_of("X", 2);
  const std::vector<std::tuple<std::uint32_t, ipc::InputKind, std::uint32_t, std::size_t>> messages{
      {own, trade, 1, 32}, {own, trade, UINT32_MAX, 32},     {own, trade, 0, 255},
      {own, bar, 0, 8},    {own, ipc::InputKind{99}, 0, 32}, {own, asset, 1, 0},
      {own, asset, 1, 65}, {own, asset, UINT32_MAX, 1},      {1 - own, asset, 1, 1}};
  for (const auto& [shard, kind, index, size] : messages) {
    CAPTURE(shard, kind, index, size);
    auto session = ipc::FeedSession::join(ipc::EngineLink::open(name.str()).value(), "").value();
    ipc::try_write_asset(session.ring(own), 0, "X");
    ipc::try_write(session.ring(shard), kind, index, size, [](ipc::ByteWriter body) { body.put_text("X"); });
    REQUIRE(eventually([&] { return session.is_set_aside(); }));
    CHECK(session.counts().total() == 0);
    check_unharmed();
  }
  check_stops_cleanly();
}

TEST_CASE_METHOD(Target,
                 "a producer whose ring was set aside is told, as is the log, and its feed can be reopened") {
  std::optional<Producer> producer(ProducerOptions{name.str(), "desk", patience});
  const ipc::Segment segment = newest_segment();
  for (ipc::FeedLane& lane : ipc::FeedLayout::parts(segment.data(), 2)) lane.ring.slot(0).header = 1'234;
  REQUIRE(eventually([&] { return status_of_feed(name.str(), "desk").rings_set_aside == 2; }));
  server.wait_for_note("feed 'desk': its ring is corrupt");
  CHECK_THROWS_WITH((publish_numbered(*producer, "X", 0, 1), producer->flush()),
                    ContainsSubstring("overwrote"));

  producer.emplace(ProducerOptions{name.str(), "desk", patience});
  publish_numbered(*producer, "X", 0, 1);
  CHECK(producer->flush().applied() == 1);
}

}  // namespace
}  // namespace tapeline::testing
