#include "engine/store/columns/result_columns.hpp"

#include "tests/engine/store/columns/row_bytes.hpp"
#include "tests/engine/store/columns/samples.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using store::max_frame_results;
using store::StoredAlert;
using store::StoredCandle;

// Returns their size.
template <class Row>
std::size_t check_round_trip(std::vector<Row> rows) {
  const std::string bytes = encoded(rows);
  std::vector<Row> decoded(1);
  store::decode_results(bytes, decoded);
  rows.insert(rows.begin(), Row{});
  const bool is_same = row_bytes(decoded) == row_bytes(rows);
  REQUIRE(is_same);
  return bytes.size();
}

template <class Row>
void check_wrong_lengths(const std::vector<Row>& rows) {
  const std::string bytes = encoded(rows);
  std::vector<Row> decoded(1);
  REQUIRE_THROWS_AS(store::decode_results(bytes + '\0', decoded), Malformed);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    REQUIRE_THROWS_AS(store::decode_results(bytes.substr(0, size), decoded), Malformed);
  CHECK(decoded.size() == 1);
}

TEST_CASE("Any results come back, after the rows already there") {
  for (const auto seed : seeds(100)) {
    CAPTURE(seed);
    Random random(seed);
    const auto count = random.pick<std::size_t>({0, 1, 2, 20, 257, max_frame_results});
    check_round_trip(hostile_alerts(random, count));
    check_round_trip(hostile_candles(random, count));
  }
}

TEST_CASE("A frame of results of the wrong length is refused, and adds no rows") {
  for (const auto seed : seeds(5)) {
    CAPTURE(seed);
    Random random(seed);
    check_wrong_lengths(hostile_alerts(random, 20));
    check_wrong_lengths(hostile_candles(random, 20));
  }
}

TEST_CASE("Results that could not be read are not written") {
  CHECK_THROWS_AS(encoded(std::vector<StoredCandle>(max_frame_results + 1)), std::invalid_argument);
  const StoredAlert alert{.user_id = std::string(max_user_id_bytes + 1, 'u')};
  CHECK_THROWS_AS(encoded(std::vector{alert}), std::invalid_argument);
}

TEST_CASE("Candles of bars are small") { CHECK(check_round_trip(typical_candles(7, 130)) < 7 * 7 * 130); }

TEST_CASE("Candles of trades are small") {
  Random random(1);
  auto rows = typical_candles(5, 200);
  for (StoredCandle& row : rows) {
    row.change = StoredCandle::Change::trades;
    row.count = random.between(1, 1'000);
    row.turnover = row.open * (row.volume - 1) + row.close;
    row.open_ns = row.time_ns + random.between(0, 60'000) * millisecond_ns;
    row.close_ns = row.time_ns + 4 * hour_ns - random.between(1, 60'000) * millisecond_ns;
  }
  CHECK(check_round_trip(rows) < 18 * rows.size());
}

}  // namespace
}  // namespace tapeline::testing
