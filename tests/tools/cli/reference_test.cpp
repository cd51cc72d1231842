// Answers that other systems computed from public market data.
#include <cmath>

#include "ipc/time_units.hpp"
#include "tests/support/market_data.hpp"
#include "tests/tools/cli/expect_run.hpp"

namespace tapeline::testing {
namespace {

Rows rows_of_file(const std::string& path) {
  std::ifstream file(path);
  return rows_of_csv({std::istreambuf_iterator<char>(file), {}});
}

Rows results_of(const Words& command, std::string_view input = {}) {
  const Finished finished = run(command, input);
  CAPTURE(finished.errors);
  REQUIRE(finished.status == 0);
  return rows_of_json_lines(finished.output);
}

std::vector<double> prices_of(const Row& row) {
  return {number(row, "open"), number(row, "high"), number(row, "low"), number(row, "close")};
}

TEST_CASE("candles from XRP trades are exactly Freqtrade's") {
  const auto [interval, count] = GENERATE(table<std::string, std::size_t>({{"1m", 2'469}, {"5m", 706}}));
  const auto trades = market_data("trades/xrp_eth.csv.gz");
  const auto answer = market_data("bars/xrp_eth_" + interval + ".csv");
  if (!trades || !answer) return;

  const Rows candles = results_of(tapeline("run --emit candles --interval " + interval, {*trades}));
  const Rows expected = rows_of_file(*answer);
  REQUIRE(candles.size() == count);
  for (std::size_t index = 0; index < count; ++index) {
    REQUIRE(time_ns(candles[index], "start") == std::stoll(expected.at(index).at("date")) * millisecond_ns);
    REQUIRE(prices_of(candles[index]) == prices_of(expected[index]));
    REQUIRE(number(candles[index], "volume") == number(expected[index], "volume"));
  }
}

TEST_CASE("days from Binance's hourly bars are TradingView's") {
  const auto hours = market_data("bars/binance_btc_1h.csv.gz");
  const auto answer = market_data("bars/tradingview_btc_1d.csv");
  if (!hours || !answer) return;

  std::map<std::int64_t, Row> expected;
  for (const Row& day : rows_of_file(*answer)) expected[std::stoll(day.at("time")) * second_ns] = day;
  const Rows days = results_of(tapeline("run --emit candles --interval 1d", {*hours}));
  CHECK(days.size() == 90);
  for (const Row& day : days) {
    const Row& theirs = expected.at(time_ns(day, "start"));
    CHECK(prices_of(day) == prices_of(theirs));
    CHECK(std::abs(number(day, "volume") / number(theirs, "volume") - 1) <= 1e-4);
  }
}

// An average is printed only when it changes, so each row is compared with the last one up to its time.
void check_averages(const Rows& averages, const Rows& expected, const std::string& time,
                    const std::string& value) {
  std::map<std::int64_t, double> by_time;
  for (const Row& average : averages) by_time[time_ns(average, "time")] = number(average, "value");
  REQUIRE(expected.size() > 200);
  for (const Row& row : expected) {
    CAPTURE(row.at(time));
    const auto later = by_time.upper_bound(time_ns(row, time));
    REQUIRE(later != by_time.begin());
    REQUIRE(std::abs(std::prev(later)->second - number(row, value)) <= 1e-9);
  }
}

TEST_CASE("the weighted average of bars is ta4j's VWMA") {
  const auto bars = market_data("averages/ta4j_vwma10.csv");
  if (!bars) return;
  check_averages(results_of(tapeline("run --emit averages --weighted", {*bars})), rows_of_file(*bars), "Date",
                 "VWMA");
}

TEST_CASE("the plain average is NinjaTrader's SMA") {
  const auto values = market_data("averages/ninjatrader_sma15.csv");
  if (!values) return;
  Rows rows = rows_of_file(*values);
  std::string input = "time,price\n";
  int year = 1700;
  for (Row& row : rows) {
    row["time"] = std::to_string(++year) + "-06-01T00:00:00Z";
    input += row["time"] + ',' + row.at("Input") + '\n';
  }
  rows.erase(rows.begin(), rows.begin() + 14);
  check_averages(results_of(tapeline("run - --asset X --emit averages --last 15"), input), rows, "time",
                 "Expected");
}

}  // namespace
}  // namespace tapeline::testing
