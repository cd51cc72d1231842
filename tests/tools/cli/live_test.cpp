// `feed`, `watch` and `status` against a running engine.
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <sstream>

#include <fmt/core.h>

#include "tests/model/market.hpp"
#include "tests/model/outlier_model.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/market_data.hpp"
#include "tests/tools/cli/expect_run.hpp"

namespace tapeline::testing {
namespace {

std::string csv_of(const Records& trades) {
  const auto cell = [](std::optional<double> value) { return value ? fmt::format("{}", *value) : ""; };
  std::string text = "time,asset,price,amount,user_id\n";
  for (const Record& trade : trades) {
    text += fmt::format("{},{},{},{},{}\n", trade.time_ns, trade.asset, cell(trade.price), cell(trade.amount),
                        trade.user_id);
  }
  return text;
}

std::vector<Alert> alerts_of(const Rows& rows) {
  std::vector<Alert> alerts;
  for (const Row& row : rows) {
    Alert& alert = alerts.emplace_back();
    alert.view = row.at("view");
    alert.time_ns = time_ns(row, "time");
    alert.asset = row.at("asset");
    if (row.at("user_id") != "null") alert.user_id = row.at("user_id");
    if (row.at("price") != "null") alert.price = number(row, "price");
    alert.amount = number(row, "amount");
    alert.threshold = number(row, "threshold");
    alert.samples = std::stoull(row.at("samples"));
    alert.days = static_cast<std::uint32_t>(number(row, "days"));
  }
  return alerts;
}

// The model's time grows with the square of a window, so of a long file in time order it is given only the
// start. Seven rounds cover the US equities.
void check_against_model(Records trades, std::vector<Alert> alerts) {
  if (const std::size_t most = 120'000 * seeds(1).size(); trades.size() > most) {
    const auto is_past_start = [end_ns = trades[most].time_ns](const auto& item) {
      return item.time_ns >= end_ns;
    };
    std::erase_if(trades, is_past_start);
    std::erase_if(alerts, is_past_start);
  }
  CHECK(alerts.size() > 100);
  CHECK_THAT(fault_in_alerts(trades, alerts), Catch::Matchers::Equals(""));
}

// Each asset's own sequence, without what depends on the number of shards.
Rows by_asset(Rows rows) {
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return row.at("asset"); });
  return without(std::move(rows), {"shard", "seq"});
}

struct Live {
  EngineName name;

  Words client(const std::string& line, const Words& more = {}) const {
    return tapeline(line + " --name " + name.str(), more);
  }

  Row status() const {
    Finished finished;
    // On a busy machine an engine can be stalled for a moment.
    REQUIRE(eventually([&] { return (finished = run(client("status"))).status == 0; }));
    return rows_of_json_lines(finished.output).at(0);
  }

  void check_alerts(const std::string& path, const Records& trades, std::size_t shards) const {
    const Rows expected = rows_of_json_lines(run(tapeline("run", {path})).output);
    check_against_model(trades, alerts_of(expected));

    const Server server(name, {}, shards);
    Command watch(client(fmt::format("watch alerts --count {}", expected.size())));
    watch.wait_for_note("watching");
    CHECK(run(client("feed", {path})).status == 0);
    CHECK(watch.finish() == 0);
    const Rows live = rows_of_json_lines(watch.output());
    check_rows(shards == 1 ? live : by_asset(live), shards == 1 ? expected : by_asset(expected));

    const Row counters = status();
    double alerts = 0;
    for (std::size_t shard = 0; shard < shards; ++shard)
      alerts += number(counters, fmt::format("shards.{}.alerts", shard));
    CHECK(alerts == static_cast<double>(expected.size()));
    CHECK(counters.at("applied") == std::to_string(trades.size()));
  }
};

TEST_CASE_METHOD(Live, "a fed file gives exactly the alerts of run, which are the model's") {
  const Records trades =
      random_trades(1, {.records = 20'000, .assets = 7, .mean_step_ns = 10 * minute_ns, .gap_share = 0.0002});
  const ScratchDirectory directory;
  check_alerts(directory.write("trades.csv", csv_of(trades)), trades, GENERATE(1, 3));
}

TEST_CASE_METHOD(Live, "a week of US equities gives exactly the alerts of run, which are the model's") {
  const auto path = market_data("trades/us_equities.csv.gz");
  if (!path) return;
  std::istringstream lines(run({"gzip", "-dc", *path}).output);
  lines.ignore(100, '\n');
  Records trades;
  for (std::string time, asset, price, size; std::getline(lines, time, ',') &&
                                             std::getline(lines, asset, ',') &&
                                             std::getline(lines, price, ',') && std::getline(lines, size);) {
    trades.push_back({std::stoll(time) * millisecond_ns, asset, std::stod(price), std::stod(size)});
  }
  REQUIRE(trades.size() == 828'541);
  check_alerts(*path, trades, 1);
}

TEST_CASE_METHOD(Live, "watch gives run's candles as they close, and starts averages with run's last ones") {
  const std::string input = csv_of(random_trades(2, {.records = 500, .late_share = 0}));
  const Server server(name, {"--interval", "1d"}, 2);
  REQUIRE(run(client("feed -"), input).status == 0);

  Rows candles = rows_of_json_lines(run(tapeline("run - --emit candles --interval 1d"), input).output);
  const Finished live =
      run(client(fmt::format("watch candles --from start --forming --count {}", candles.size())));
  check_rows(by_asset(rows_of_json_lines(live.output)), by_asset(without(candles, {"closed"})));

  const Rows changes = rows_of_json_lines(run(tapeline("run - --emit averages"), input).output);
  const auto last =
      std::find_if(changes.rbegin(), changes.rend(), [](const Row& row) { return row.at("asset") == "A2"; });
  check_rows(rows_of_json_lines(run(client("watch averages --asset A2 --count 1")).output), {*last});
}

TEST_CASE_METHOD(Live, "watch goes on from the cursor that it printed") {
  const Server server(name);
  REQUIRE(run(client("feed - --feed desk"), "time,asset,amount\n1700000001,X,1\n1700000002,X,2\n").status ==
          0);
  const Finished first = run(client("watch alerts --from start --count 1"));
  check_rows(rows_of_json_lines(first.output), {{{"seq", "1"}, {"feed", "desk"}}});

  const std::string advice = first.errors.substr(first.errors.find("--from"));
  check_rows(rows_of_json_lines(run(client("watch alerts --count 1 " + advice)).output), {{{"seq", "2"}}});
}

TEST_CASE_METHOD(Live, "feed and watch wait for an engine, and watch follows it through a restart") {
  const std::string_view input = "time,asset,amount\n1700000001,X,1\n";
  Command watch(client("watch alerts"));
  Command feed(client("feed -"), input);
  watch.wait_for_note("waiting");
  feed.wait_for_note("waiting");
  const auto shows = [&](int rows) {
    return eventually([&] { return std::ranges::count(watch.output(), '\n') == rows; });
  };

  Server first(name);
  CHECK(feed.finish() == 0);
  CHECK(shows(1));
  first.end_with(SIGKILL);
  watch.wait_for_note("dead");

  const Server second(name);
  CHECK(run(client("feed -"), input).status == 0);
  CHECK(shows(2));
  CHECK(watch.end_with(SIGINT) == 0);
  CHECK_THAT(watch.errors(), ContainsSubstring("new epoch"));
}

TEST_CASE_METHOD(Live, "a trade in a pipe is published as it arrives") {
  const Server server(name);
  const ScratchDirectory directory;
  const std::string pipe = directory.path("pipe");
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  Command feed({"sh", "-c", R"(exec "$0" feed - --name "$1" <"$2")", tapeline("").front(), name.str(), pipe});
  {
    std::ofstream handler(pipe);
    handler << R"({"time": 1700000001, "asset": "X", "amount": 5})" << std::endl;
    check_rows(rows_of_json_lines(run(client("watch alerts --from start --count 1")).output),
               {{{"amount", "5"}}});
    CHECK_FALSE(feed.poll());
  }
  CHECK(feed.finish() == 0);
}

constexpr std::string_view daily_bars =
    "date,asset,open,high,low,close\n2024-05-01,X,1,1,1,1\n2024-05-02,X,2,2,2,2\n";

TEST_CASE_METHOD(Live, "feed reads a bare date as the start of the engine's day") {
  const Server server(name, {"--interval", "1d", "--tz", "America/New_York", "--offset", "9h30m"});
  REQUIRE(run(client("feed - --bar-length 1d"), daily_bars).status == 0);
  check_rows(rows_of_json_lines(run(client("watch candles --from start --count 1")).output),
             {{{"start", "2024-05-01T13:30:00Z"}, {"close", "1"}}});
}

TEST_CASE_METHOD(Live, "a bare date needs --input-tz where candle views start their days apart") {
  const ScratchDirectory directory;
  const Server server(name, {"--interval", "1d", "--config",
                             directory.write("views.toml", "[candles.a]\n[candles.b]\ntz = 'Asia/Tokyo'\n")});
  const Finished refused = run(client("feed - --bar-length 1d"), daily_bars);
  CHECK(refused.status == 1);
  CHECK_THAT(refused.errors, ContainsSubstring("--input-tz"));
  REQUIRE(run(client("feed - --bar-length 1d --input-tz UTC"), daily_bars).status == 0);
  check_rows(rows_of_json_lines(run(client("watch candles --from start --count 2")).output),
             {{{"start", "2024-05-01T00:00:00Z"}}, {{"start", "2024-04-30T15:00:00Z"}}});
}

TEST_CASE_METHOD(Live, "feed fails if the engine rejects a record, and status and the log say why") {
  const Server server(name);
  const std::string_view bar = "time,asset,open,high,low,close,volume\n2024-05-01T10:00:00Z,X,1,1,1,1,1\n";
  REQUIRE(run(client("feed - --feed history"), bar).status == 0);
  const Finished feed =
      run(client("feed - --feed live --columns time,asset,price,trade_id"),
          "2024-05-01T10:00:59Z,X,1,1\n2024-05-01T10:01:00Z,X,1,2\n2024-05-01T10:01:00Z,X,1,2\n");
  CHECK(feed.status == 1);
  CHECK_THAT(feed.errors,
             ContainsSubstring("1 applied, 1 duplicate, 1 rejected") && ContainsSubstring("last bar"));

  check_rows({status()}, rows_of_json_array(R"([{
      "state": "running", "applied": 2, "duplicate": 1, "rejected": 1, "rejected_by": {"trade_overlaps_bars": 1},
      "shards": [{"assets": 1}],
      "feeds": [{"feed": "history", "applied": 1}, {"feed": "live", "producers": 0, "rejected": 1}]}])"));
  CHECK_THAT(run(client("status --format table")).output,
             ContainsSubstring("history") && ContainsSubstring("last bar"));
  server.wait_for_note("feed 'live': 1 rejected");
}

}  // namespace
}  // namespace tapeline::testing
