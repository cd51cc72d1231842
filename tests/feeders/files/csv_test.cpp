#include <sys/stat.h>

#include <random>

#include <absl/time/time.h>
#include <fmt/format.h>

#include <tapeline/error.hpp>

#include "tests/feeders/files/reading.hpp"

namespace tapeline::testing {
namespace {

// One way of saving a table.
struct Style {
  explicit Style(std::mt19937& random) {
    const auto pick = [&](std::initializer_list<const char*> choices) {
      return choices.begin()[random() % choices.size()];
    };
    separator = pick({",", ";", "\t", "|", ", "});
    line_end = pick({"\n", "\r\n", "\r"});
    start = pick({"", "\xEF\xBB\xBF"});
    start += pick({"", "Trades, May 2024\n\n", "sep=;\n", "Exported,2024-05-01,3\n"});
    time_format = pick({"%Y-%m-%dT%H:%M:%SZ", "%s", "%s000", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p",
                        "%d %b %Y %H:%M:%S"});
    names = {pick({"time", "Timestamp", "<DATETIME>", " date "}),
             pick({"asset", "SYMBOL", "Pair"}),
             pick({"price", "Value"}),
             pick({"amount", "Qty", "<VOL>"}),
             pick({"user_id", "User ID"}),
             "Side"};
    std::ranges::shuffle(order, random);
    quote_all = random() % 2 == 0 && separator != ", ";
    decimal_comma = random() % 2 == 0 && separator != ", ";
    empty_rows = random() % 2 == 0;
    last_line_end = random() % 2 == 0;
  }

  std::string row(const Lines& cells) const {
    Lines written;
    for (const std::size_t column : order) {
      std::string cell = cells[column];
      if (decimal_comma && (column == 2 || column == 3)) std::ranges::replace(cell, '.', ',');
      const bool needs_quotes = quote_all || cell.find(separator[0]) != std::string::npos;
      written.push_back(needs_quotes ? '"' + cell + '"' : cell);
    }
    return fmt::format("{}{}", fmt::join(written, separator), line_end);
  }

  std::string save(const std::vector<std::pair<std::int64_t, Lines>>& rows) const {
    std::string text = start + row(names);
    for (auto [seconds, cells] : rows) {
      cells.insert(cells.begin(),
                   absl::FormatTime(time_format, absl::FromUnixSeconds(seconds), absl::UTCTimeZone()));
      if (empty_rows) text += line_end + row(Lines(6));
      text += row(cells);
    }
    return last_line_end ? text : text.substr(0, text.size() - line_end.size());
  }

  std::string separator, line_end, start, time_format;
  Lines names;
  std::array<std::size_t, 6> order{0, 1, 2, 3, 4, 5};
  bool quote_all, decimal_comma, empty_rows, last_line_end;
};

TEST_CASE("a table reads the same however it was saved") {
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    const std::string text =
        Style(random).save({{1'714'557'601, {"ÖMV", "1.125", "2", "u1", "buy"}},
                            {1'715'612'402, {"BTC-USD", "61800.25", "0.5", "", "sell"}}});
    CAPTURE(text);
    const Reading reading = read_text(text);
    REQUIRE(reading.records ==
            Lines{"2024-05-01T10:00:01 ÖMV 1.125 2 [u1]", "2024-05-13T15:00:02 BTC-USD 61800.25 0.5"});
    REQUIRE(reading.reports.empty());
  }
}

TEST_CASE("quoted cells keep their separators, quotes and line ends, and a user id its spaces") {
  const Reading reading = read_text(
      "time,asset,price,user_id\n"
      "1,\"A,\"\"B\"\"\",1,\"x\r\ny\"\n"
      "2,5\" pipe,2, u \n"
      "3,C,bad,\n");
  CHECK(reading.records ==
        Lines{"1970-01-01T00:00:01 A,\"B\" 1 - [x\r\ny]", "1970-01-01T00:00:02 5\" pipe 2 - [ u ]"});
  CHECK(reading.reports == Lines{"in.csv:5: the price 'bad' is not a number"});
}

TEST_CASE("of two names for a field the one listed first wins, and a trade id is read only when named") {
  const std::string text = "volume,timestamp,time,qty,trade_id,value,price\n1,2,3,4,5,6,7\n";
  CHECK(read_text(text).records == Lines{"1970-01-01T00:00:03 in 7 4"});
  CHECK(read_text(text, {.columns = "trade_id=trade_id,amount=Volume"}).records ==
        Lines{"1970-01-01T00:00:03 in 7 1 #5"});
}

TEST_CASE("--columns settles a bar with no close, and a name may end in a full stop") {
  const std::string text = "Date,Price,Open,High,Low,Vol.\n2024-05-13,2,1,4,0.5,9\n";
  CHECK(read_text(text, {.columns = "close=Price"}).records ==
        Lines{"2024-05-13T00:00:00 in 1m 1 4 0.5 2 9"});
  CHECK(read_text(text, {.columns = "price=Price"}).records == Lines{"2024-05-13T00:00:00 in 2 9"});
  CHECK(read_text("time,price,Qty.\n1,2,3\n").records == Lines{"1970-01-01T00:00:01 in 2 3"});
}

TEST_CASE("columns given by position pass over titles and a header, but not a bad first row") {
  const Reading reading =
      read_text("Export\nwhen;a;b;c\noops;1,5;x;2\n2;2,5;x;3\n", {.columns = "time,price,_,amount"});
  CHECK(reading.records == Lines{"1970-01-01T00:00:02 in 2.5 3"});
  CHECK(reading.reports == Lines{"in.csv:3: 'oops' is not a time; if it is, give --time-format"});
}

TEST_CASE("Binance's archives need no flag") {
  const auto* trade =
      GENERATE("7,2.5,4,10.0,1700000000000,True,True", "7,2.5,4,10.0,1700000000000000,false",
               "7,2.5,4,1,2,1700000000000,True,True,",
               "agg_trade_id,price,quantity,first,last,transact_time,maker\n7,2.5,4,1,2,1700000000000,true");
  CHECK(read_text(trade).records == Lines{"2023-11-14T22:13:20 in 2.5 4"});
  CHECK(read_text("1609459200000,1,4,0.5,2,9,1609459259999,18.0,5,1.0,2.0,0").records ==
        Lines{"2021-01-01T00:00:00 in 1m 1 4 0.5 2 9"});
}

TEST_CASE("the contents say which views get input") {
  const auto has = [](std::string_view text, const std::string& columns = "") {
    const feeders::FileContents contents = read_text(text, {.columns = columns}).contents;
    return std::array{contents.prices, contents.amounts, contents.bars, contents.trades};
  };
  CHECK(has("time,price\n") == std::array{true, false, false, true});
  CHECK(has("time,size\n1,1\n") == std::array{false, true, false, true});
  CHECK(has("time,open,high,low,close,volume\n") == std::array{true, true, true, false});
  CHECK(has("time,open,high,low,close\n", "price=close") == std::array{true, false, false, true});
}

TEST_CASE("the asset comes from its column, else --asset, else the name of a lone file") {
  const ScratchDirectory scratch;
  const std::string path = scratch.write("BRK.B.CSV.gz", "time,price\n1,2\n");
  CHECK(read_all({.paths = {path}, .asset_from_file_name = true}).records ==
        Lines{"1970-01-01T00:00:01 BRK.B 2 -"});
  CHECK(read_all({.paths = {path}, .asset = "X"}).records == Lines{"1970-01-01T00:00:01 X 2 -"});
  CHECK(read_text("time,pair,price\n1,Y,2\n", {.asset = "X"}).records == Lines{"1970-01-01T00:00:01 Y 2 -"});
  CHECK_THROWS_WITH(read_all({.paths = {path}}), ContainsSubstring("--asset"));
  CHECK_THROWS_WITH(read_all({.paths = {path, path}, .asset_from_file_name = true}),
                    ContainsSubstring("--asset"));
}

TEST_CASE("assets that share a long beginning stay apart") {
  std::string text = "time,asset,price\n";
  Lines expected;
  for (int row = 0; row < 9000; ++row) {
    const std::string asset = fmt::format("{}{}", std::string(row % 30, 'A'), row % 1500);
    text += fmt::format("1,{},1\n", asset);
    expected.push_back(fmt::format("1970-01-01T00:00:01 {} 1 -", asset));
  }
  CHECK(read_text(text).records == expected);
}

TEST_CASE("a row far down can settle what the first rows leave open") {
  std::string text = "date;price\n";
  for (int row = 0; row < 20'000; ++row) text += "01/02/2024;1.234\n";
  CHECK(read_text(text + "13/02/2024;1,5\n").records.at(0) == "2024-02-01T00:00:00 in 1234 -");
  CHECK(read_text(text + "02/13/2024;1.5\n").records.at(0) == "2024-01-02T00:00:00 in 1.234 -");
  CHECK(read_text(text, {.time_format = "%d/%m/%Y", .decimal = "point"}).records.at(0) ==
        "2024-02-01T00:00:00 in 1.234 -");
}

TEST_CASE("a time that may be a spreadsheet's day number is read only when it is said to be seconds") {
  const std::string text =
      GENERATE("date,price\n45425.4,1\n", "date,price\n45425,1\n", "date;price\n45425,4;1\n",
               "date,time,price\n45425,0.416666667,1\n", R"({"time":45425.4,"price":1})");
  CHECK_THROWS_WITH(read_text(text),
                    ContainsSubstring("spreadsheet's day number") && ContainsSubstring("--time-format %s"));

  CHECK(read_text("date,price\n45425.4,1\n45426,2\n", {.time_format = "%s"}).records ==
        Lines{"1970-01-01T12:37:05.4 in 1 -", "1970-01-01T12:37:06 in 2 -"});
  CHECK(read_text("time,price\n1,1\n2,1\n45425,1\n").records.size() == 3);
}

TEST_CASE("an ambiguous or unreadable file is refused with its name, the cause and the remedy") {
  using namespace std::string_view_literals;
  const auto [text, cause] = GENERATE(table<std::string_view, std::string>({
      {"date,price\n01/02/2024,1\n", "day first or month first; give --time-format"},
      {"date,price\n13/02/2024,1\n02/13/2024,1\n", "give --time-format"},
      {"time;price\n1;1,234\n", "give --decimal"},
      {"time;price\n1;1.234\n", "give --decimal"},
      {"time,price\n1,\"1,234\"\n", "give --decimal"},
      {"1700000000,5.8,1\n", "give --columns by position"},
      {"when,price\n1,2\n", "no time column; name it with --columns"},
      {"time,bid\n1,2\n", "no price or amount column"},
      {"Date,Price,Open,High,Low,Vol.\n", "no close; give --columns close=Price,"},
      {"Date,Close/Last,Volume,Open,High,Low\n", "no close; give --columns close=Close/Last,"},
      {"date,first,high,low,close,volume\n", "no open; give --columns open=NAME,"},
      {R"({"time":1,"price":2,"open":1,"high":4,"low":1})", "no close; give --columns close=price,"},
      {"time,price,Price\n1,2,3\n", "2 columns are called 'price'"},
      {"\xFF\xFEt\0i\0m\0e\0"sv, "UTF-16"},
  }));
  CHECK_THROWS_WITH(read_text(text), ContainsSubstring("in.csv") && ContainsSubstring(cause));
}

TEST_CASE("a missing file, a directory and a missing column are named") {
  const ScratchDirectory scratch;
  CHECK_THROWS_WITH(read_all({.paths = {scratch.path("no.csv")}}),
                    ContainsSubstring("no.csv: cannot open it: No such file"));
  CHECK_THROWS_WITH(read_all({.paths = {scratch.path("")}}), ContainsSubstring("Is a directory"));
  CHECK_THROWS_WITH(read_text("time,price\n", {.columns = "amount=q"}), ContainsSubstring("no column 'q'"));
}

TEST_CASE("paths are checked before anything is read, without opening a pipe") {
  const ScratchDirectory scratch;
  const std::string pipe = scratch.path("pipe");
  REQUIRE(::mkfifo(pipe.c_str(), 0600) == 0);  // with no writer, opening it would block
  CHECK_NOTHROW(feeders::FileSource({.paths = {pipe, "-"}}));
  CHECK_THROWS_WITH(feeders::FileSource({.paths = {pipe, scratch.path("no.csv")}}),
                    ContainsSubstring("no.csv: cannot open it: No such file"));
  CHECK_THROWS_WITH(feeders::FileSource({.paths = {scratch.path("")}}), ContainsSubstring("Is a directory"));
}

TEST_CASE("an empty file has no records, and a note says so") {
  const Reading reading = read_text(GENERATE("", "\r\n \r\n"));
  CHECK(reading.records.empty());
  CHECK(reading.reports == Lines{"in.csv: it is empty"});
}

TEST_CASE("wrong flags are usage errors") {
  const auto check_refused = [](const feeders::FileOptions& options) {
    CHECK_THROWS_AS(read_text("time,price\n", options), UsageError);
  };
  for (const char* columns : {"time,cost", "time,price=p", "time,time,price", "price,amount", "time,_",
                              "time=", "time,close", "price=p,open=o"}) {
    CAPTURE(columns);
    check_refused({.columns = columns});
  }
  check_refused({.asset = std::string(65, 'A')});
  check_refused({.input_tz = "Mars/Olympus"});
  check_refused({.time_format = "dd/mm/yyyy"});
  check_refused({.decimal = "dot"});
  check_refused({.bar_length_ns = 0});
}

}  // namespace
}  // namespace tapeline::testing
