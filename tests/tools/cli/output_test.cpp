// What the program prints, and how it exits.
#include <climits>
#include <sstream>

#include <fmt/core.h>

#include "tests/tools/cli/expect_run.hpp"

namespace tapeline::testing {
namespace {

constexpr std::string_view two_trades =
    "time,asset,price,amount,user_id\n"
    "2024-05-01T10:00:00Z,X,-1.5,0.1,\n"
    "2024-05-01T10:00:01Z,X,-1.5,0.2,u2\n";

std::string output_of(const std::string& options, std::string_view input) {
  const Finished finished = run(tapeline("run - " + options), input);
  CAPTURE(finished.errors);
  CHECK(finished.status == 0);
  return finished.output;
}

// The user id is the inside of a JSON string.
std::string trade_by(const std::string& user_id) {
  return R"({"time": 1700000000, "asset": "X", "amount": 1, "user_id": ")" + user_id + "\"}\n";
}

TEST_CASE("off a terminal, results are JSON Lines with every field, null for what is absent") {
  CHECK(output_of("--min-trades 1", "time,asset,amount\n2024-05-01T10:00:00Z,X,8\n") ==
        R"({"shard":0,"seq":1,"view":"outliers","time":"2024-05-01T10:00:00Z","asset":"X","user_id":null,)"
        R"("trade_id":null,"price":null,"amount":8,"threshold":8,"samples":1,"days":1})"
        "\n");
  CHECK(output_of("--emit candles --interval 1m", two_trades) ==
        R"({"shard":0,"seq":1,"view":"candles","start":"2024-05-01T10:00:00Z","asset":"X","interval":"1m",)"
        R"("open":-1.5,"high":-1.5,"low":-1.5,"close":-1.5,"volume":0.3,"vwap":-1.5,"trades":2,"revision":0,)"
        R"("closed":true})"
        "\n");
}

TEST_CASE("CSV has a header even with no rows, leaves absent cells empty and negative numbers alone") {
  CHECK(output_of("--format csv --min-trades 9", two_trades) ==
        "shard,seq,view,time,asset,user_id,trade_id,price,amount,threshold,samples,days\n");
  CHECK_THAT(output_of("--format csv", two_trades), ContainsSubstring("Z,X,,,-1.5,0.1,"));
  CHECK(output_of("--format csv --emit averages", two_trades) ==
        "time,asset,view,value,count,version\n"
        "2024-05-01T10:00:00Z,X,average,-1.5,1,1\n"
        "2024-05-01T10:00:01Z,X,average,-1.5,2,2\n");
}

TEST_CASE("a table names its columns, and prints sums to 15 digits") {
  const std::string table = output_of("--format table --emit candles --interval 1m", two_trades);
  const std::size_t second_line = table.find('\n') + 1;
  CHECK(table.find("start") == table.find("2024-05-01T10:00:00Z") - second_line);
  CHECK_THAT(table, ContainsSubstring(" volume ") && ContainsSubstring(" 0.3 "));
}

TEST_CASE("many results come whole and in order, and a failure to write them is reported") {
  std::string input = "time,asset,amount,user_id\n";
  std::string expected = "shard,seq,view,time,asset,user_id,trade_id,price,amount,threshold,samples,days\n";
  for (int row = 1; row <= 60'000; ++row) {
    input += fmt::format("1700000000,A{0},8,user-{0}\n", row);
    expected += fmt::format("0,{0},outliers,2023-11-14T22:13:20Z,A{0},user-{0},,,8,8,1,1\n", row);
  }
  const ScratchDirectory directory;
  const std::string file = directory.write("in.csv", input);
  const auto into = [&](const std::string& place) {
    return run({"sh", "-c", R"("$0" run "$1" --format csv )" + place, tapeline("").front(), file});
  };
  // A reader that starts late leaves the formatting to the main thread.
  for (const char* place : {"", "| (sleep 0.2; cat)"}) CHECK((into(place).output == expected));
  const Finished failed = into(">/dev/full");
  CHECK(failed.status == 1);
  CHECK_THAT(failed.errors, ContainsSubstring("cannot write"));
}

TEST_CASE("times are printed in UTC with 0, 3, 6 or 9 decimals") {
  expect_run("--emit averages", R"(
time,price
1969-12-31T23:59:59.25Z,1
2024-05-01T12:00:00+02:00,2
2024-05-01T10:00:01.0001Z,3
2024-05-01T10:00:02.000000001Z,4
)",
             R"([{"time": "1969-12-31T23:59:59.250Z"}, {"time": "2024-05-01T10:00:00Z"},
                 {"time": "2024-05-01T10:00:01.000100Z"}, {"time": "2024-05-01T10:00:02.000000001Z"}])");
}

TEST_CASE("a sum too large for a double still gives valid JSON") {
  const std::string_view huge =
      "time,asset,price,amount\n1700000001,X,1e308,1e308\n1700000002,X,1.5e308,1e308\n";
  CHECK(rows_of_json_lines(output_of("--emit candles --interval 1m", huge)).size() == 1);
  CHECK(rows_of_json_lines(output_of("--emit averages --weighted", huge)).size() == 2);
}

TEST_CASE("JSON Lines keeps a user's text byte for byte") {
  const Rows rows = rows_of_json_lines(output_of("", trade_by(R"(= \"a\\b\"\n\u0000\u001b[2J\u007f ü😀 )")));
  CHECK(rows.at(0).at("user_id") == std::string("= \"a\\b\"\n") + '\0' + "\x1b[2J\x7f ü😀 ");
}

TEST_CASE("a CSV cell of a user's text is never a formula, and never two cells") {
  const std::vector<std::pair<std::string, std::string>> cells{
      {"=1+1", "'=1+1"}, {"+1", "'+1"},       {"-1", "'-1"},           {"@A1", "'@A1"},
      {"a=b", "a=b"},    {"a,b", R"("a,b")"}, {R"(a\nb)", "\"a\nb\""}, {R"(=\"a\")", R"("'=""a""")"}};
  for (const auto& [text, cell] : cells) {
    CHECK_THAT(output_of("--format csv", trade_by(text)), ContainsSubstring(",X," + cell + ",,"));
  }
}

TEST_CASE("neither a table nor a message passes a control character to the terminal") {
  CHECK_THAT(output_of("--format table", trade_by(R"(\u001b[2J\r\n\u009bü)")),
             ContainsSubstring(R"( \x1b[2J\x0d\x0a\xc2\x9bü )"));
  const std::string errors =
      expect_run("--emit averages", "time,price\n1700000001,1\n1700000002,\x1b[2J\n", "[{}]", 1);
  CHECK(errors.find('\x1b') == std::string::npos);
}

TEST_CASE("a bad row is reported with its line and kept, the rest go on, and the exit status is 1") {
  const ScratchDirectory directory;
  const std::string input =
      directory.write("in.csv", "time,amount\n1700000001,1\n1700000002,many\n1700000003,2\n");
  const Finished finished = run(tapeline("run", {input, "--rejects", directory.path("rejects")}));
  CHECK(finished.status == 1);
  CHECK_THAT(finished.errors, ContainsSubstring("in.csv:3: "));
  CHECK_THAT(directory.read("rejects"), ContainsSubstring("1700000002,many"));
  check_rows(rows_of_json_lines(finished.output), {{{"asset", "in"}}, {{"amount", "2"}}});
}

TEST_CASE("a view that gets no input is named, with the remedy") {
  CHECK_THAT(expect_run("", "time,price\n1700000001,1\n", "[]"),
             ContainsSubstring("outlier view") && ContainsSubstring("--columns"));
}

TEST_CASE("candle intervals that are shorter than the bars are said to get no input") {
  const std::string_view bars = "date,open,high,low,close\n2024-05-01,1,1,1,1\n2024-05-02,2,2,2,2\n";
  CHECK_THAT(expect_run("--emit candles", bars, "[]"), ContainsSubstring("--interval 1d"));
  CHECK_THAT(expect_run("--emit candles --interval 1h,1w", bars, R"([{"interval": "1w"}])"),
             ContainsSubstring("shorter candle intervals"));
  CHECK_THAT(expect_run("--emit candles --interval 1w", bars, R"([{"interval": "1w"}])"),
             !ContainsSubstring("no input"));
}

TEST_CASE("tables and help fit a terminal of 80 columns, and a table names what it leaves out") {
  const ScratchDirectory directory;
  const std::string file =
      directory.write("trades.csv", "time,asset,price,amount\n1700000001.5,BTC-USD,25741.02,0.02188038\n");
  const auto on_terminal = [](const std::string& arguments) {
    const Finished shown =
        run({"script", "-qec", "stty cols 80; '" + tapeline("").front() + "' " + arguments, "/dev/null"});
    CHECK(shown.status == 0);
    std::istringstream lines(shown.output);
    for (std::string line; std::getline(lines, line, '\r');) {
      CAPTURE(line);
      CHECK((line.size() <= 81 || line.starts_with("no room for")));
    }
    return shown.output;
  };
  CHECK_THAT(on_terminal("run " + file),
             ContainsSubstring("0.02188038") && ContainsSubstring("no room for trade_id"));
  for (const std::string command : {"", "serve", "feed", "watch", "run", "query", "status", "bench",
                                    "bench latency", "bench throughput"}) {
    CHECK_THAT(on_terminal(command + " --help"), ContainsSubstring("Usage"));
  }
}

TEST_CASE("wrong usage exits with 2, names the mistake, and prints no result") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "serve"},
      {"dance", "dance"},
      {"run", "files"},
      {"run - --loud", "--loud"},
      {"run - --emit trades", "--emit"},
      {"run - --format xml", "--format"},
      {"run - --quantile 99", "--quantile"},
      {"run - --interval 90", "--interval"},
      {"run - --tz Mars/Olympus", "Mars/Olympus"},
      {"run - --config absent.toml", "absent.toml"},
      {"feed", "--synthetic"},
      {"feed - --rate 0", "--rate"},
      {"feed - --rate 1 --speed 1", "--speed"},
      {"watch", "topic"},
      {"watch alerts --from yesterday", "not a cursor"},
      {"watch alerts --forming", "--forming"},
      {"serve --idle never", "--idle"},
      {"serve --name ../up", "name"},
      {"serve --ephemeral --data here", "--data"},
      {"run - --data here", "--data"},
      {"run --data here --asset X", "--asset"},
      {"query trades --since 2013", "not a time"},
  };
  for (const auto& [line, cause] : mistakes) {
    CAPTURE(line);
    const Finished finished = run(tapeline(line), two_trades);
    CHECK(finished.status == 2);
    CHECK_THAT(finished.errors, ContainsSubstring(cause));
    CHECK(finished.output.empty());
  }
}

TEST_CASE("results that cannot be written are a failure") {
  const Finished finished = run({"sh", "-c", R"("$0" run - >/dev/full)", tapeline("").front()}, two_trades);
  CHECK(finished.status == 1);
  CHECK_THAT(finished.errors, ContainsSubstring("cannot write"));
}

// Each is another average, and those at the given period are bad.
std::string many_trades(int count, int bad_period = INT_MAX) {
  std::string rows = "time,asset,price\n";
  for (int row = 1; row <= count; ++row)
    rows +=
        fmt::format("{},X,{}\n", 1'700'000'000 + row, row % bad_period == 0 ? "oops" : std::to_string(row));
  return rows;
}

TEST_CASE("a note never lands inside a row when both go down one pipe") {
  const ScratchDirectory directory;
  directory.write("trades.csv", many_trades(100'000, 20'001));
  const Finished finished = run({"sh", "-c", R"(cd "$1" && "$0" run trades.csv --emit averages 2>&1 | cat)",
                                 tapeline("").front(), directory.path("")});
  std::istringstream lines(finished.output);
  std::size_t whole_rows = 0;
  for (std::string line; std::getline(lines, line);)
    whole_rows += line.starts_with('{') && line.ends_with('}') ? 1 : 0;
  CHECK(whole_rows == 100'000 - 4);
}

TEST_CASE("a failure to write ends a run whose input has fallen silent") {
  const ScratchDirectory directory;
  directory.write("trades.csv", many_trades(3'000));
  // The shell holds the pipe open, and the limit falls within the last rows.
  const Finished finished = run({"bash", "-c", R"(cd "$1" && mkfifo pipe && exec 3<>pipe
    bytes=$("$0" run trades.csv --emit averages | wc -c)
    cat trades.csv >&3 &
    trap '' XFSZ; ulimit -f $((bytes / 1024 - 20))
    "$0" run - --emit averages <pipe >results)",
                                 tapeline("").front(), directory.path("")});
  CHECK(finished.status == 1);
  CHECK_THAT(finished.errors, ContainsSubstring("cannot write"));
}

TEST_CASE("every command has help") {
  for (const std::string command :
       {"", "demo", "serve", "feed", "watch", "run", "query", "status", "bench latency"}) {
    CAPTURE(command);
    const Finished finished = run(tapeline(command + " --help"));
    CHECK(finished.status == 0);
    CHECK_THAT(finished.output, ContainsSubstring("tapeline") && ContainsSubstring(command));
  }
}

}  // namespace
}  // namespace tapeline::testing
