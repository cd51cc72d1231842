// `query` and `run --data`, as a user types them.
#include <csignal>

#include <fmt/core.h>

#include "tests/model/market.hpp"
#include "tests/tools/cli/expect_run.hpp"

namespace tapeline::testing {
namespace {

constexpr std::string_view few_trades =
    "time,asset,price,amount,user_id\n"
    "2024-05-13T09:30:00Z,BTC,10,1,ann\n"
    "2024-05-13T09:30:10.5Z,BTC,30,3,\n"
    "2024-05-13T13:00:00Z,ETH,5,,bob\n"
    "2024-05-14T00:00:00Z,BTC,20,2,ann\n";

std::string output_of(const Words& words, std::string_view input = {}) {
  const Finished finished = run(words, input);
  CAPTURE(words, finished.errors);
  REQUIRE(finished.status == 0);
  return finished.output;
}

Rows rows_of(const Words& words) { return rows_of_json_lines(output_of(words)); }

void check_refused(const Words& words, int status, const std::string& cause) {
  const Finished finished = run(words);
  CAPTURE(words);
  CHECK(finished.status == status);
  CHECK(finished.output.empty());
  CHECK_THAT(finished.errors, ContainsSubstring(cause));
}

// An engine that has stored a file. No candle closes in silence.
struct Stored {
  explicit Stored(std::string_view content, const std::string& options = "", std::size_t shards = 1)
      : file(scratch.write("trades", content)) {
    const std::string config =
        scratch.write("views.toml", "[outliers.big]\n[candles.bars]\ngrace = '1d'\n[averages.mean]\n");
    const Words words = tapeline(options, {"--config", config, "--data", data});
    server.emplace(name, Words(words.begin() + 1, words.end()), shards);
    output_of(tapeline("feed --name " + name.str(), {file}));
  }

  void stop() {
    REQUIRE(server->end_with(SIGTERM) == 0);
    server.reset();
  }

  Words query(const std::string& line) const {
    return tapeline("query " + line, server ? Words{"--name", name.str()} : Words{"--data", data});
  }

  ScratchDirectory scratch;
  EngineName name;
  std::string data = scratch.path("data");
  std::string file;
  std::optional<Server> server;
};

TEST_CASE("query prints each kind of result, with the engine up or down") {
  Stored stored(few_trades);
  if (GENERATE(false, true)) stored.stop();
  const auto expect = [&](const std::string& line, std::string_view expected) {
    CAPTURE(line);
    check_rows(rows_of(stored.query(line)), rows_of_json_array(expected));
  };
  expect("trades --since 2024-05-13T05:30:01-04:00 --until 2024-05-14", R"([
      {"time": "2024-05-13T09:30:10.500Z", "asset": "BTC", "price": 30, "amount": 3, "user_id": null},
      {"time": "2024-05-13T13:00:00Z", "price": 5, "amount": null, "user_id": "bob", "trade_id": null}])");
  expect("trades --asset BTC --asset none --limit 1", R"([{"price": 10}])");
  expect("trades --limit 0", "[]");
  expect("alerts", R"([
      {"shard": 0, "seq": 1, "view": "big", "user_id": "ann", "amount": 1, "threshold": 1, "samples": 1},
      {"shard": 0, "seq": 2, "asset": "BTC", "amount": 3, "threshold": 3, "samples": 2, "days": 1}])");
  expect("candles --interval 4h --asset BTC", R"([
      {"seq": 2, "view": "bars", "start": "2024-05-13T08:00:00Z", "interval": "4h", "open": 10, "high": 30,
       "low": 10, "close": 30, "volume": 4, "vwap": 25, "trades": 2, "revision": 0, "closed": true},
      {"seq": null, "start": "2024-05-14T00:00:00Z", "closed": false}])");
  expect("candles --interval 1w", R"([
      {"start": "2024-05-13T00:00:00Z", "asset": "BTC", "interval": "1w", "close": 20, "trades": 3},
      {"asset": "ETH", "volume": 0, "vwap": null, "closed": false}])");
  expect("thresholds --quantile 0.5",
         R"([{"asset": "BTC", "view": "big", "quantile": 0.5, "threshold": 2, "samples": 3, "days": 2}])");
  expect("averages", R"([
      {"time": "2024-05-14T00:00:00Z", "asset": "BTC", "view": "mean", "value": 20, "count": 3, "version": 3},
      {"asset": "ETH", "value": 5}])");

  for (const auto& [kind, header] : std::map<std::string, std::string>{
           {"trades", "time,asset,price,amount,user_id,trade_id,feed"},
           {"alerts",
            "shard,seq,view,time,asset,user_id,trade_id,price,amount,threshold,samples,days,feed,published_"
            "at,"
            "detected_at"},
           {"candles",
            "shard,seq,view,start,asset,interval,open,high,low,close,volume,vwap,trades,revision,closed"},
           {"thresholds", "asset,view,quantile,threshold,samples,days"},
           {"averages", "time,asset,view,value,count,version"}}) {
    CAPTURE(kind);
    CHECK(output_of(stored.query(kind + " --format csv --asset none")) == header + "\n");
    Rows json = rows_of(stored.query(kind));
    for (Row& row : json) std::erase_if(row, [](const auto& field) { return field.second == "null"; });
    check_rows(rows_of_csv(output_of(stored.query(kind + " --format csv"))), json);
    CHECK_THAT(output_of(stored.query(kind + " --format table")),
               ContainsSubstring("asset") && ContainsSubstring("BTC"));
  }

  check_refused(stored.query("candles --interval 90s"), 2,
                "90s is not a multiple of a stored interval (1m, 4h)");
  check_refused(stored.query("candles --format csv --interval 90s"), 2, "is not a multiple");
}

TEST_CASE("a query that makes no sense is refused with its cause") {
  const ScratchDirectory scratch;
  for (const auto& [line, cause] : std::map<std::string, std::string>{
           {"", "required"},
           {"orders", "orders"},
           {"trades --interval 1h", "--interval is for candles"},
           {"candles --interval 1y", "'1y' is not an interval"},
           {"alerts --quantile 0.5", "--quantile is for thresholds"},
           {"thresholds --quantile 95", "'95' is not a quantile"},
           {"thresholds --since 2024-01-01", "--since and --until do not apply"},
           {"trades --since yesterday", "'yesterday' is not a time"},
           {"trades --since 2024-01-02 --until 2024-01-01", "--since is after --until"},
           {"trades --limit -1", "--limit"},
           {"trades --name other", "--name"}}) {
    check_refused(tapeline("query " + line, {"--data", scratch.path("")}), 2, cause);
  }
  check_refused(tapeline("run a.csv --data", {scratch.path("")}), 2, "--data");
  for (const std::string& path : {scratch.path(""), scratch.path("absent"), scratch.write("file", "text")}) {
    const char* cause = std::filesystem::exists(path) ? "holds no data" : "no such directory";
    check_refused(tapeline("query trades --data", {path}), 1, cause);
    check_refused(tapeline("run --format jsonl --data", {path}), 1, cause);
  }
  CHECK_FALSE(std::filesystem::exists(scratch.path("absent")));
}

TEST_CASE("with no --data, an engine stores under XDG_STATE_HOME, where query finds it") {
  const ScratchDirectory scratch;
  const EngineName name;
  const auto command = [&](const std::string& line) {
    Words words = tapeline(line, {"--name", name.str()});
    words.insert(words.begin(), {"env", "XDG_STATE_HOME=" + scratch.path("state")});
    return words;
  };
  check_refused(command("query trades"), 1, "start one, or give --data DIR");
  Command server(command("serve --idle sleep"));
  server.wait_for_note(" ready");
  output_of(command("feed -"), few_trades);
  REQUIRE(server.end_with(SIGTERM) == 0);
  CHECK(std::filesystem::exists(scratch.path("state/tapeline/" + name.str() + "/description")));
  CHECK(rows_of(command("query trades")).size() == 4);
}

TEST_CASE("an ephemeral engine answers for its windows, and says that it stores nothing else") {
  const EngineName name;
  const Server server(name, {}, 2);
  const Words engine{"--name", name.str()};
  output_of(tapeline("feed -", engine), few_trades);
  check_rows(rows_of(tapeline("query thresholds", engine)), {{{"asset", "BTC"}, {"threshold", "3"}}});
  check_rows(rows_of(tapeline("query averages", engine)), {{{"value", "20"}}, {{"value", "5"}}});
  for (const std::string kind : {"trades", "alerts", "candles"})
    check_refused(tapeline("query " + kind, engine), 1, "ephemeral");
}

TEST_CASE("users' text stays text in what is stored") {
  Stored stored(
      R"({"time": "2024-05-13", "asset": "=A1", "price": 1, "amount": 1, "user_id": "@\u001b[2Jé"})");
  stored.stop();
  for (const std::string kind : {"trades", "alerts"}) {
    check_rows(rows_of(stored.query(kind)), {{{"asset", "=A1"}, {"user_id", "@\x1b[2Jé"}}});
    CHECK_THAT(output_of(stored.query(kind + " --format csv")), ContainsSubstring("'@"));
    CHECK_THAT(output_of(stored.query(kind + " --format table")),
               ContainsSubstring("[2Jé") && !ContainsSubstring("\x1b"));
  }
  for (const std::string kind : {"trades", "alerts", "candles", "thresholds", "averages"})
    CHECK_THAT(output_of(stored.query(kind + " --format csv")), ContainsSubstring("'=A1,"));
}

Rows sorted_by(Rows rows, const std::string& field) {
  std::ranges::stable_sort(rows, {}, [&](const Row& row) { return row.at(field); });
  return rows;
}

TEST_CASE("run --data gives the live alerts, and under other settings what run gives for the file") {
  const std::size_t shards = GENERATE(1, 2);
  std::string content = "time,asset,price,amount,user_id\n";
  for (const Record& trade : random_trades(shards, {.assets = 6, .odd_share = 0}))
    content += fmt::format("{},{},{},{},{}\n", trade.time_ns, trade.asset, *trade.price, *trade.amount,
                           trade.user_id);
  Stored stored(content, "--quantile 0.9", shards);
  const Rows live = sorted_by(rows_of(stored.query("alerts")), "shard");
  REQUIRE(live.back().at("shard") == std::to_string(shards - 1));

  for (const bool is_up : {true, false}) {
    if (!is_up) stored.stop();
    check_rows(rows_of(tapeline("run --quantile 0.9 --data", {stored.data})),
               without(live, {"view", "feed", "published_at", "detected_at"}));
    for (const std::string line :
         {"run --quantile 0.8 --days 3 --tz Asia/Tokyo", "run --emit candles --interval 7h,1w --offset 9h30m",
          "run --emit averages --last 50 --weighted"}) {
      CAPTURE(line, is_up);
      const Rows of_file = sorted_by(rows_of(tapeline(line, {stored.file})), "asset");
      REQUIRE(!of_file.empty());
      check_rows(sorted_by(rows_of(tapeline(line, {"--data", stored.data})), "asset"),
                 shards == 1 ? of_file : without(of_file, {"shard", "seq"}));
    }
  }
}

}  // namespace
}  // namespace tapeline::testing
