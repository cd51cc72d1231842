#include "engine/store/columns/block_columns.hpp"

#include <map>

#include "tests/engine/store/columns/row_bytes.hpp"
#include "tests/engine/store/columns/samples.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using store::LogBlock;
using views::Block;
using views::BlockWriter;
using views::Entry;
using Rows = std::vector<std::string>;

Rows decoded(std::string_view bytes) {
  constexpr store::Position first = 1'000;
  Rows rows;
  store::decode_blocks(bytes, first, [&](LogBlock& log) {
    REQUIRE(log.first == first + rows.size());
    REQUIRE(is_within_limits(log));
    append_row_bytes(log, rows);
    std::memset(&log.block, 1, sizeof log.block);
  });
  return rows;
}

Rows kept_of(const Frame& frame) {
  std::map<std::pair<std::uint32_t, std::int64_t>, std::size_t> positions_left;
  for (const auto& log : frame.logs) {
    for (std::uint32_t row = 0; row < log->row_count; ++row) {
      if (log->block.entry[row] == Entry::position)
        ++positions_left[{log->block.feed[row], log->block.time_ns[row]}];
    }
  }
  Rows rows;
  for (const auto& log : frame.logs) {
    const auto kept = std::make_unique<LogBlock>(*log);
    Block& block = kept->block;
    for (std::uint32_t row = 0; row < log->row_count; ++row) {
      if (block.entry[row] != Entry::position || --positions_left[{block.feed[row], block.time_ns[row]}] == 0)
        continue;
      block.time_ns[row] = 0;
      block.trade_id[row] = 0;
    }
    append_row_bytes(*kept, rows);
  }
  return rows;
}

// Returns its size.
std::size_t check_round_trip(const Frame& frame) {
  const std::string bytes = frame.encoded();
  const bool is_same = decoded(bytes) == kept_of(frame);
  REQUIRE(is_same);
  return bytes.size();
}

TEST_CASE("Any blocks come back") {
  for (const auto seed : seeds(200)) {
    CAPTURE(seed);
    Random random(seed);
    const auto blocks = seed % 50 == 0 ? store::max_frame_blocks : random.between(0, 4);
    check_round_trip(hostile_frame(random, blocks, random.pick({3U, 40U, Block::capacity})));
  }
}

TEST_CASE("A frame of as many trades as fit comes back") {
  Frame frame;
  while (frame.logs.size() < store::max_frame_blocks) {
    LogBlock& log = frame.add_block();
    BlockWriter writer(log.block);
    for (; log.row_count < Block::capacity; ++log.row_count)
      writer.add_trade(0, max_assets - 1 - log.row_count % 3, {.user_id = std::string(32, 'u')});
  }
  check_round_trip(frame);
}

TEST_CASE("A dropped row loses its asset and its text") {
  Frame frame;
  frame.add([](BlockWriter& writer) { writer.add_trade(3, UINT32_MAX, {.user_id = std::string(200, 'u')}); });
  frame.logs[0]->block.drop(0, Outcome::user_id_too_long);
  store::decode_blocks(frame.encoded(), 0, [](LogBlock& log) {
    CHECK(log.block.asset[0] == 0);
    CHECK(log.block.text_of(0).empty());
  });
  check_round_trip(frame);
}

TEST_CASE("The visitor may encode and decode other frames") {
  const std::string outer = standard_frame(2'000).encoded();
  Rows rows;
  store::decode_blocks(outer, 0, [&](LogBlock& log) {
    Random random(rows.size());
    check_round_trip(hostile_frame(random, 5, 100));
    append_row_bytes(log, rows);
  });
  CHECK(rows == decoded(outer));
}

TEST_CASE("Blocks that could not be read are not written") {
  Frame frame = standard_frame(1);
  LogBlock& log = *frame.logs[0];
  SECTION("asset") { log.block.asset[0] = max_assets; }
  SECTION("feed") { log.block.feed[0] = views::max_feeds; }
  SECTION("text") { log.block.text_start[1] = max_user_id_bytes + 1; }
  SECTION("stamp") { log.stamp_rows[log.stamp_count++] = 1; }
  SECTION("blocks") {
    while (frame.logs.size() <= store::max_frame_blocks) frame.add_block();
  }
  CHECK_THROWS_AS(frame.encoded(), std::invalid_argument);
}

TEST_CASE("A frame of blocks of the wrong length is refused, and a damaged one does no harm") {
  for (const auto seed : seeds(10)) {
    CAPTURE(seed);
    Random random(seed);
    const std::string bytes = hostile_frame(random, 2, 20).encoded();
    REQUIRE_THROWS_AS(decoded(bytes + '\0'), Malformed);
    for (std::size_t index = 0; index < bytes.size(); ++index) {
      REQUIRE_THROWS_AS(decoded(bytes.substr(0, index)), Malformed);
      std::string damaged = bytes;
      damaged[index] = static_cast<char>(random.between(0, 255));
      try {
        decoded(damaged);
      } catch (const Malformed&) {
        continue;
      }
    }
  }
}

TEST_CASE("Standard trades are small") {
  CHECK(check_round_trip(standard_frame(32'000)) < 7 * 32'000);
  CHECK(check_round_trip(standard_frame(20)) < 20 * 20);
  CHECK(check_round_trip(standard_frame(1)) < 50);
}

TEST_CASE("Trade ids that rise for each asset, and unlike decimals, cost little") {
  constexpr std::size_t count = 30'000;
  Random random(1);
  std::array<std::uint64_t, 3> ids{1, 5'000'000'000, 70'000};
  constexpr std::array scales{1e0, 1e2, 1e10};
  Frame frame;
  for (std::size_t index = 0; index < count; ++index) {
    const auto asset = static_cast<std::uint32_t>(random.between(0, 2));
    const PackedTrade trade{.price = static_cast<double>(random.between(60'000, 60'003)) / scales[asset],
                            .amount = asset == 0 ? pack(std::nullopt) : 1,
                            .has_trade_id = true,
                            .trade_id = ++ids[asset]};
    frame.add([&](BlockWriter& writer) { writer.add_trade(0, asset, trade); });
  }
  CHECK(check_round_trip(frame) < count);
}

TEST_CASE("Bars are small") {
  auto candles = typical_candles(100, 300);
  std::ranges::sort(candles, {}, &store::StoredCandle::seq);
  Frame frame;
  for (const auto& row : candles) {
    const Bar bar{row.time_ns, 4 * hour_ns, {}, row.open, row.high, row.low, row.close, row.volume};
    frame.add([&](BlockWriter& writer) { writer.add_bar(0, row.asset, bar); });
  }
  CHECK(check_round_trip(frame) < 7 * candles.size());
}

}  // namespace
}  // namespace tapeline::testing
