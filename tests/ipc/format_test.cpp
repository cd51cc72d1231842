// The bytes and texts on which separately built programs must agree.
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "ipc/input_messages.hpp"
#include "ipc/layout.hpp"
#include "ipc/result_messages.hpp"
#include "ipc/status.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::ipc {
namespace {

std::string text_of_size(std::size_t size, char first) {
  std::string text(size, '\0');
  for (std::size_t index = 0; index < size; ++index) text[index] = static_cast<char>(first + index * 5);
  return text;
}

template <class Result>
Result decoded(const BroadcastMessage& message) {
  const auto ring = std::make_unique<BroadcastRing>();
  BroadcastWriter(*ring).write(message);
  BroadcastMessage received;
  REQUIRE(BroadcastReader(*ring).read(received));
  Result result;
  decode(received, result);
  return result;
}

template <class... Values>
BroadcastMessage encoded(const Values&... values) {
  BroadcastMessage message;
  encode(values..., message);
  return message;
}

// Calls check(header, body) with the one message that write(writer) makes.
template <class Write, class Check>
void pass_through_ring(Write write, Check check) {
  const auto ring = std::make_unique<InputRing>();
  InputWriter writer(*ring);
  REQUIRE(write(writer));
  int messages = 0;
  InputReader(*ring).read([&](InputHeader header, const char* body) {
    check(header, body);
    return ++messages != 0;
  });
  REQUIRE(messages == 1);
}

TEST_CASE("a trade crosses the ring with a user id of any allowed size, and with or without a trade id") {
  const bool has_id = GENERATE(false, true);
  for (std::size_t size = 0; size <= max_user_id_bytes; ++size) {
    const std::string user_id = text_of_size(size, 0);
    Trade trade{.time_ns = -5, .asset = {42}, .amount = 2.5, .user_id = user_id};
    if (has_id) trade.trade_id = UINT64_MAX;
    pass_through_ring([&](InputWriter& writer) { return try_write(writer, trade, 77); },
                      [&](InputHeader header, const char* body) {
                        PackedTrade read;
                        REQUIRE(read_trade(header, body, read));
                        CHECK((header.asset == 42 && read.published_ticks == 77 && read.time_ns == -5));
                        CHECK((is_absent(read.price) && read.amount == 2.5 && read.user_id == user_id));
                        CHECK((read.has_trade_id == has_id && read.trade_id == trade.trade_id.value_or(0)));
                      });
  }
}

TEST_CASE("a trade of a size that no producer writes is not read") {
  const InputBuffer body{};
  const auto is_read = [&](InputKind kind, std::uint8_t size) {
    PackedTrade trade;
    return read_trade({.kind = static_cast<std::uint8_t>(kind), .size = size}, body.data(), trade);
  };
  CHECK(is_read(InputKind::trade, 32));
  CHECK_FALSE(is_read(InputKind::trade, 31));
  CHECK_FALSE(is_read(InputKind::trade, 161));
  CHECK_FALSE(is_read(InputKind::trade_with_id, 39));
  CHECK_FALSE(is_read(InputKind::trade_with_id, 169));
  CHECK_FALSE(is_read(InputKind::bar, 56));
}

TEST_CASE("a bar crosses the ring") {
  const Bar bar{1, 2, {3}, 4, 5, 6, 7, 8};
  pass_through_ring([&](InputWriter& writer) { return try_write(writer, bar, 0); },
                    [&](InputHeader header, const char* body) {
                      const Bar read = read_bar(body);
                      CHECK((read.time_ns == 1 && read.length_ns == 2 && header.asset == 3));
                      CHECK(std::vector{read.open, read.high, read.low, read.close, read.volume} ==
                            std::vector<double>{4, 5, 6, 7, 8});
                    });
}

TEST_CASE("a NaN that looks like an absent value stays a NaN") {
  const double packed = pack(std::bit_cast<double>(absent_bits));
  CHECK((std::isnan(packed) && !is_absent(packed)));
}

TEST_CASE("results cross the ring with their longest texts") {
  const Name view(text_of_size(max_name_bytes, 'v'));
  const Name other(text_of_size(max_name_bytes, 'o'));
  const AssetName asset(text_of_size(max_asset_bytes, 'a'));
  const UserId user_id(text_of_size(max_user_id_bytes, 'u'));

  const Alert alert{0, 0, view, -1, asset, user_id, 0, -2.5, 3, 4, UINT64_MAX, 3'660, other, 5, 6};
  CHECK(decoded<Alert>(encoded(alert)) == alert);
  const Candle candle{0, 0, view, -1, asset, other, 1, 2, 3, 4, 5, 0, 7, UINT32_MAX, true};
  CHECK(decoded<Candle>(encoded(candle, std::uint64_t{0})) == candle);
  const Average average{-1, asset, view, 0, 1'000'000, UINT64_MAX};
  CHECK(decoded<Average>(encoded(average)) == average);
}

TEST_CASE("what is absent from a result stays absent") {
  CHECK(decoded<Alert>(encoded(Alert{})) == Alert{});
  CHECK(decoded<Average>(encoded(Average{})) == Average{});
  Candle candle{.vwap = 1, .trades = 1};
  CHECK(decode(encoded(Candle{}, std::uint64_t{9}), candle) == 9);
  CHECK(candle == Candle{});
}

TEST_CASE("a cursor survives being written down") {
  const Cursor cursor{UINT64_MAX, {0, 17, UINT64_MAX}};
  CHECK(Cursor::parse(cursor.to_string()) == cursor);
  CHECK(Cursor{5, {1, 2}}.to_string() == "5:1,2");
  CHECK(Cursor{}.to_string() == "start");
  CHECK(Cursor::parse("start") == Cursor{});
}

TEST_CASE("text that is not a cursor is refused") {
  for (const char* text : {"", "5", "5:", ":1", "0:1", "5:1,", "5:1:2", "5,1", "5:-1", "5: 1", "5:1x",
                           "Start", "5:18446744073709551616"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(Cursor::parse(text), UsageError);
  }
}

TEST_CASE("an engine's name cannot reach outside its own files") {
  CHECK(engine_segment_name("Desk-7_b") == "tapeline.Desk-7_b");
  for (const std::string& name :
       std::vector<std::string>{"", "a.feed.1", "../a", "a b", std::string(49, 'a')}) {
    CHECK_THROWS_AS(engine_segment_name(name), UsageError);
  }
}

// If this fails, programs built before the change cannot work with those built after it: raise
// layout_version, and then write the new values here.
TEST_CASE("the layout is the one that its version number stands for") {
  using Sizes = std::vector<std::size_t>;
  CHECK(layout_version == 2);
  CHECK(std::string_view(reinterpret_cast<const char*>(&segment_magic), 8) == "TAPELINE");
  CHECK(offsetof(Signature, version) == 8);

  CHECK(Sizes{offsetof(EngineHeader, shard_count), offsetof(EngineHeader, stopped),
              offsetof(EngineHeader, epoch), offsetof(EngineHeader, ns_per_tick),
              offsetof(EngineHeader, max_future_ns), offsetof(EngineHeader, views), sizeof(ViewSummary),
              sizeof(EngineHeader)} == Sizes{16, 20, 24, 40, 48, 56, 96, 256});
  CHECK(Sizes{offsetof(ShardOutput, alerts), offsetof(BroadcastRing, slots), sizeof(BroadcastRing),
              sizeof(ShardOutput)} == Sizes{128, 128, 4'194'432, 10'486'400});
  CHECK(Sizes{sizeof(FeedHeader), offsetof(FeedLane, set_aside), offsetof(FeedLane, ring),
              offsetof(InputRing, slots), sizeof(FeedLane)} == Sizes{128, 104, 128, 128, 1'048'832});
  CHECK(Sizes{sizeof(ShardStatus), sizeof(FeedStatus)} == Sizes{296, 168});
  CHECK(Sizes{encoded(Alert{}).size, encoded(Candle{}, std::uint64_t{0}).size, encoded(Average{}).size} ==
        Sizes{71, 80, 30});
  CHECK(BroadcastStamp::of(1, 2, 3).word == 0x123);

  const auto ring = std::make_unique<InputRing>();
  InputWriter writer(*ring);
  try_write(writer, Trade{.asset = {9}, .user_id = "u", .trade_id = 1}, 0);
  CHECK(ring->slot(0).header == 0x9'2902'0001);

  Sizes shards;
  for (const char* asset : {"BTC-USDT", "ETH-USDT", "IBM", "SPY", "A0", "A1", "ÖMV"}) {
    shards.push_back(shard_of(asset, max_shards));
  }
  CHECK(shards == Sizes{60, 8, 42, 21, 11, 16, 48});
}

TEST_CASE("assets with similar names are spread evenly over the shards") {
  const std::uint32_t shard_count = GENERATE(1, 2, 3, 4, 8);
  std::vector<int> loads(shard_count);
  for (std::uint32_t asset = 0; asset < 1'000 * shard_count; ++asset) {
    ++loads.at(shard_of("A" + std::to_string(asset), shard_count));
  }
  for (const int load : loads) CHECK(std::abs(load - 1'000) < 150);
}

}  // namespace
}  // namespace tapeline::ipc
