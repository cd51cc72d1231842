#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/asset_names.hpp"
#include "feeders/files/chunk_reader.hpp"
#include "tests/feeders/files/reading.hpp"

namespace tapeline::testing {
namespace {

TEST_CASE("a bad row is reported by its line, and the rest go on") {
  const auto [row, cause] = GENERATE(table<std::string, std::string>({
      {"2,X,NaN,1,", "NaN or infinite"},
      {"2,X,1e999,1,", "NaN or infinite"},
      {"2,X,1,-1,", "--signed-amounts"},
      {"2,X,,,", "neither a price nor an amount"},
      {"2,X,\"1,5\",1,", "lacks this file's decimal mark"},
      {",X,1,1,", "the time is missing"},
      {"2099-01-01,X,1,1,", "future"},
      {"2,,1,1,", "the asset is empty"},
      {"2," + std::string(65, 'A') + ",1,1,", "longer than 64 bytes"},
      {"2,X,1,1," + std::string(129, 'u'), "longer than 128 bytes"},
      {"2,\xD6MV,1,1,", "not UTF-8"},
      {"2,X,1,234.5,1,u", "should have 5 cells, not 6"},
      {"2,X,1", "should have 5 cells, not 3"},
      {"2,\"X,1,1,", "a quote is never closed"},
  }));
  const Reading reading =
      read_text("time,asset,price,amount,user_id\r\n1,X,1.5,1,\r\n\r\n" + row + "\r\n3,X,2.5,1,\r\n");
  CHECK(reading.records == Lines{"1970-01-01T00:00:01 X 1.5 1", "1970-01-01T00:00:03 X 2.5 1"});
  CHECK(reading.rejected_rows == 1);
  CHECK_THAT(reading.reports.at(0), ContainsSubstring("in.csv:4: ") && ContainsSubstring(cause));
}

TEST_CASE("the options decide what is a bad row") {
  CHECK(read_text("time,amount\n1,-2\n", {.signed_amounts = true}).records ==
        Lines{"1970-01-01T00:00:01 in - 2"});
  CHECK(read_text("time,amount\n1,2\n", {.published = true}).rejected_rows == 1);
  CHECK(read_text("time,amount\n2099-01-01,2\n", {.max_future_ns = INT64_MAX}).rejected_rows == 0);
  CHECK(read_text("time,amount,id\n1,2,a7\n", {.columns = "trade_id=id"}).rejected_rows == 1);
}

TEST_CASE("only the first few bad rows are reported, and all are counted") {
  std::string text = numbered_rows(30'000, 1);
  for (int row = 0; row < 500; ++row) text += "x,X,1,1\n";
  const Reading reading = read_text(text);
  CHECK(reading.rejected_rows == 500);
  CHECK(reading.reports.size() == 10);
  CHECK_THAT(reading.reports.at(0), ContainsSubstring("in.csv:30002: "));
}

TEST_CASE("the header of a file joined on with cat is not a bad row") {
  const Reading reading = read_text("time,price\n1,1\n\xEF\xBB\xBFtime,price\n2,2\n");
  CHECK(reading.records.size() == 2);
  CHECK(reading.rejected_rows == 0);
}

TEST_CASE("rejected rows are kept under their headers, with those that the views turn down") {
  const ScratchDirectory scratch;
  Lines reports;
  feeders::FileSource source({.paths = {scratch.write("a.csv", "Title\ntime,price\n1,1\n3,x\n4,4\n"),
                                        scratch.write("b.csv", "price;time\n2;2\n5;5\n")},
                              .asset = "X",
                              .rejects_path = scratch.path("rejects.csv"),
                              .report = [&](std::string_view message) { reports.emplace_back(message); }});
  REQUIRE(source.next().size() == 3);
  source.reject(2, Outcome::trade_overlaps_bars);
  source.reject(1, Outcome::trade_overlaps_bars);
  REQUIRE(source.next().size() == 1);

  CHECK(source.rejected_rows() == 3);
  CHECK_THAT(reports.at(1), ContainsSubstring("a.csv:5: the trade is before the end"));
  CHECK(scratch.read("rejects.csv") == "time,price\n3,x\n4,4\n");
  CHECK(scratch.read("rejects.2.csv") == "price;time\n2;2\n");
}

TEST_CASE("the rejects never overwrite an input, and a failure to write them is an error") {
  const ScratchDirectory scratch;
  const std::string path = scratch.write("a.csv", "time,price\n1,1\n");
  std::filesystem::create_symlink(path, scratch.path("link.csv"));
  CHECK_THROWS_AS(read_all({.paths = {path}, .rejects_path = scratch.path("link.csv")}), UsageError);
  CHECK(scratch.read("a.csv") == "time,price\n1,1\n");
  CHECK_THROWS_WITH(read_text("time,price\n1,x\n", {.rejects_path = "/dev/full"}),
                    ContainsSubstring("No space"));
}

TEST_CASE("a line may be 1 MiB long and no longer") {
  const auto with_line_of = [](std::size_t size) {
    return "time,price,note\n1,1,\n2,2," + std::string(size - 4, 'x') + "\n3,3,\n";
  };
  CHECK(read_text(with_line_of(feeders::max_line_bytes)).records.size() == 3);
  CHECK_THROWS_WITH(read_text(with_line_of(feeders::max_line_bytes + 1)),
                    ContainsSubstring("in.csv:3: the line is longer than the limit of 1 MiB"));
  CHECK_THROWS_WITH(read_all({.paths = {"/dev/zero"}}), ContainsSubstring("1 MiB"));
}

TEST_CASE("a stray quote in a large file costs only its own line") {
  std::string text = numbered_rows(60'000, 1);
  text.insert(text.find(",7,") + 1, "\"");
  const Reading reading = read_text(text);
  CHECK(reading.records.size() == 59'999);
  CHECK(reading.reports == Lines{"in.csv:9: a quote is never closed"});
}

TEST_CASE("the asset after the millionth is refused") {
  feeders::AssetNames names;
  const feeders::Layout input{.name = "in.csv"};
  for (std::uint32_t index = 0; index < max_assets; ++index) names.index_of(std::to_string(index), input);
  CHECK(names.index_of("999999", input) == 999'999);
  CHECK_THROWS_WITH(names.index_of("more", input),
                    ContainsSubstring("in.csv: there are more than 1,000,000 assets"));
}

TEST_CASE("among many rows, bad ones are reported in order and by their first fault") {
  std::string text = "time,asset,price,amount,user_id\n";
  Lines expected;
  const auto add_good_rows = [&] {
    for (int row = 0; row < 45; ++row) {
      const std::string number = std::to_string(expected.size() + 1);
      text.append(R"(1,"A"")")
          .append(number)
          .append("\",")
          .append(number)
          .append(R"(,1e0,"u"")")
          .append(number)
          .append("\"\n");
      expected.emplace_back("1970-01-01T00:00:01 A\"")
          .append(number)
          .append(" ")
          .append(number)
          .append(" 1 [u\"")
          .append(number)
          .append("]");
    }
  };
  for (const char* const bad : {"x,,y,z,u\n1,A\n", "1,,y,z,u\n", "1,A,1,-1,u\n1,,1,1,u\n"}) {
    add_good_rows();
    text += bad;
  }
  add_good_rows();

  const auto reading = read_text(text);
  CHECK(reading.records == expected);
  const Lines causes{":47: 'x' is not a time", ":48: the row should have", ":94: the price 'y'",
                     "--signed-amounts", ":141: the asset is empty"};
  for (std::size_t index = 0; index < causes.size(); ++index)
    CHECK_THAT(reading.reports.at(index), ContainsSubstring(causes[index]));
}

}  // namespace
}  // namespace tapeline::testing
