#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "tests/feeders/files/reading.hpp"

namespace tapeline::testing {
namespace {

TEST_CASE("a file whose times fall and never rise is read backwards") {
  const bool compressed = GENERATE(false, true);
  const auto read = [&](const std::string& text) {
    return read_text(compressed ? compress("gzip", {{"a", text}}) : text);
  };
  const std::string falling = numbered_rows(30'000, -1);

  Lines as_written = read(falling + "1700000000001,X,0,1").records;
  REQUIRE(as_written.front() == "2023-11-14T22:13:20 X 0 1");
  as_written.pop_back();

  const Reading reading = read(falling + "x,X,0,1");
  CHECK(reading.records == Lines(as_written.rbegin(), as_written.rend()));
  CHECK_THAT(reading.reports.at(0), ContainsSubstring("in.csv:30002: "));
}

TEST_CASE("equal times are reversed only with the rest of a falling file") {
  CHECK(read_text("time,price\n1,1\n1,2\n").records ==
        Lines{"1970-01-01T00:00:01 in 1 -", "1970-01-01T00:00:01 in 2 -"});
  CHECK(read_text("time,price\n2,1\n2,2\n1,3\n").records ==
        Lines{"1970-01-01T00:00:01 in 3 -", "1970-01-01T00:00:02 in 2 -", "1970-01-01T00:00:02 in 1 -"});
}

TEST_CASE("files are merged as by a stable sort") {
  const int file_count = GENERATE(2, 5, 60);
  std::mt19937 random(file_count);
  const ScratchDirectory scratch;
  feeders::FileOptions options;
  Lines expected;
  for (int file = 0; file < file_count; ++file) {
    const bool holds_bars = file % 4 == 3;
    std::string text = holds_bars ? "time,asset,open,high,low,close\n" : "time,asset,price\n";
    auto seconds = static_cast<std::int64_t>(1'700'000'000 + random() % 3000);
    for (auto rows = random() % (60'000 / file_count); rows > 0; --rows) {
      seconds += static_cast<std::int64_t>(random() % 1000 == 0 ? 2000 : random() % 3);
      text += fmt::format("{},F{},{}{}\n", seconds, file, rows, holds_bars ? ",1,1,1" : "");
    }
    options.paths.push_back(scratch.write(fmt::format("{}.csv", file), text));
    std::ranges::copy(read_all({.paths = {options.paths.back()}}).records, std::back_inserter(expected));
  }
  std::ranges::stable_sort(expected, {},
                           [](std::string_view line) { return line.substr(0, line.find(' ')); });
  CHECK(read_all(options).records == expected);
}

TEST_CASE("assets are numbered in the order in which the batches hold them") {
  const ScratchDirectory scratch;
  feeders::FileSource source(
      {.paths = {scratch.write("a.csv", "time,asset,price\n9,BAD,NaN\n2,B,1\n1,A,1\n")}});
  const feeders::Batch batch = source.next();
  REQUIRE(batch.size() == 2);
  CHECK(batch.trades[0].asset.index == 0);
  CHECK(source.asset_name(0) == "A");
  CHECK(source.asset_name(1) == "B");
}

std::string length_of_last(const Lines& times_and_assets, const feeders::FileOptions& options = {}) {
  std::string text = "time,asset,open,high,low,close\n";
  for (const std::string& row : times_and_assets) text += row + ",1,1,1,1\n";
  const std::string last = read_text(text, options).records.back();
  const std::size_t begin = last.find(" X ") + 3;
  return last.substr(begin, last.find(' ', begin) - begin);
}

TEST_CASE("a bar's length is the greatest common divisor of its asset's gaps") {
  CHECK(length_of_last({"0,X", "600,X", "1500,X"}) == "5m");
  CHECK(length_of_last({"0,X", "1,Y", "2,Y", "3600,X"}) == "1h");
  CHECK(length_of_last({"0,Y", "1,Y", "5,X", "5,X"}) == "1m");
  CHECK(length_of_last({"2024-01-01,X", "2024-01-08,X"}) == "24h");
  CHECK(length_of_last({"0,X", "600,X"}, {.bar_length_ns = second_ns}) == "1s");
}

TEST_CASE("daily bars stay daily across a change of summer time") {
  CHECK(length_of_last({"2024-03-07,X", "2024-03-08,X", "2024-03-11,X"}, {.input_tz = "America/New_York"}) ==
        "24h");
}

TEST_CASE("an asset that starts far down a file has its own bar length") {
  Lines rows;
  for (int row = 0; row < 20'000; ++row) rows.push_back(fmt::format("{},Y", 60 * row));
  rows.insert(rows.end(), {"0,X", "7200,X"});
  CHECK(length_of_last(rows) == "2h");
}

}  // namespace
}  // namespace tapeline::testing
