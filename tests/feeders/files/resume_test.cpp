// Files that are fed again, to a stand-in for the engine.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "tests/feeders/files/reading.hpp"

namespace tapeline::testing {
namespace {

using Kind = feeders::Resumption::Kind;

constexpr std::size_t no_limit = SIZE_MAX;

// A row for each digit, at that minute. A letter makes a bad row.
std::string trades(std::string_view minutes) {
  std::string text = "time,asset,price,amount\n";
  for (const char minute : minutes) text += fmt::format("2024-05-13T10:0{0}:00Z,X,{0},125\n", minute);
  return text;
}

// A bar for each digit, which is its close.
std::string bars(std::string_view closes, std::size_t step_minutes = 1) {
  std::string text = "time,asset,open,high,low,close\n";
  for (std::size_t index = 0; index < closes.size(); ++index) {
    text += fmt::format("2024-05-13T10:{:02}:00Z,X,1,9,1,{}\n", index * step_minutes, closes[index]);
  }
  return text;
}

struct Feeding {
  ScratchDirectory directory;
  feeders::FileOptions options;
  std::map<std::uint64_t, std::uint64_t> next_positions;
  Lines applied;

  // Of the last feed.
  std::vector<feeders::Resumption> resumptions;
  std::uint64_t rejected_rows = 0;

  // Returns how many records it published. It is interrupted at the limit.
  std::size_t feed(const Lines& texts, std::size_t limit = no_limit) {
    options.paths.clear();
    for (const std::string& text : texts) {
      options.paths.push_back(directory.write(fmt::format("{}.csv", options.paths.size()), text));
    }
    options.resume_position = [&](std::uint64_t key) { return next_positions[key]; };
    feeders::FileSource source(options);
    const std::size_t before = applied.size();
    for (feeders::Batch batch = source.next(); !batch.empty(); batch = source.next()) {
      apply(batch, describe(batch, source), limit - (applied.size() - before));
    }
    resumptions = source.resumptions();
    rejected_rows = source.rejected_rows();
    return applied.size() - before;
  }

  std::size_t feed_again(const Lines& texts, std::size_t limit = no_limit) {
    options.again = true;
    const std::size_t count = feed(texts, limit);
    options.again = false;
    return count;
  }

  void apply(const feeders::Batch& batch, const Lines& lines, std::size_t limit) {
    std::size_t index = 0;
    for (const auto [key, size] : batch.stretches) {
      for (const std::size_t end = std::min(index + size, limit); index < end; ++index) {
        const auto position = batch.bars.empty() ? batch.trades[index].position : batch.bars[index].position;
        if (key == 0 || !position || *position < next_positions[key]) FAIL("a position does not rise");
        next_positions[key] = position.value_or(0) + 1;
        applied.push_back(lines[index]);
      }
    }
  }

  bool noted(Kind kind, std::uint64_t skipped) const {
    return resumptions.size() == 1 && resumptions[0].kind == kind &&
           resumptions[0].skipped_records == skipped;
  }

  void check_refused(const Lines& texts, const std::string& cause) {
    const std::size_t before = applied.size();
    CHECK_THROWS_WITH(feed(texts), ContainsSubstring(cause) && ContainsSubstring("--again"));
    CHECK(applied.size() == before);
  }
};

TEST_CASE_METHOD(Feeding, "a file is known by its records, however they are stored") {
  CHECK(feed({trades("123")}) == 3);
  CHECK(resumptions.empty());
  const std::string respelled =
      "Symbol;Qty;Price;Time\r\nX;125;1;1715594460\r\nX;125;2;1715594520\r\nX;125;3;1715594580";
  for (const std::string& text :
       {trades("123"), trades("321"), compress("gzip", {{"a", trades("123")}}), respelled}) {
    CHECK(feed({text}) == 0);
    CHECK(noted(Kind::complete, 3));
  }
}

TEST_CASE_METHOD(Feeding, "keys and positions stay as engines have stored them") {
  feed({trades("12"), bars("12")});
  std::erase_if(next_positions, [](const auto& source) { return source.second == 0; });
  Lines sources;
  for (const auto& [key, position] : next_positions)
    sources.push_back(fmt::format("{:x} {:x}", key, position));
  CHECK(sources == Lines{"695c2139565f80f 26aa9f6e", "6911aa5976b6ccde 2772650d"});
}

TEST_CASE_METHOD(Feeding, "the same rows under another asset are another source") {
  for (const char* asset : {"A", "B"}) {
    options.asset = asset;
    CHECK(feed({"time,price\n1715594460,1\n1715594461,2\n"}) == 2);
  }
}

TEST_CASE_METHOD(Feeding, "a file that has grown is resumed, in either direction") {
  feed({trades("123")});
  CHECK(feed({trades("12345")}) == 2);
  CHECK(noted(Kind::partial, 3));
  CHECK(feed({trades("654321")}) == 1);
  CHECK(applied == read_text(trades("123456")).records);
}

TEST_CASE_METHOD(Feeding, "feeds that are interrupted add up to one whole feed") {
  const Lines texts{numbered_rows(20'000, 2, "A"), numbered_rows(9'000, 3, "B"), numbered_rows(70, 900, "C"),
                    bars("123")};
  for (const std::size_t limit : {1, 1, 2, 150, 4096, 7'001, 12'345}) CHECK(feed(texts, limit) == limit);
  feed(texts);
  CHECK(feed(texts) == 0);
  CHECK((applied == read_all({.paths = options.paths}).records));
}

TEST_CASE_METHOD(Feeding, "a file is resumed after any of its records") {
  const std::string text = numbered_rows(400, 1);  // more than one chunk
  while (feed({text}, 1) == 1) REQUIRE(applied.size() <= 400);
  CHECK(applied == read_text(text).records);
}

TEST_CASE_METHOD(Feeding, "of hundreds of files only the new ones are fed") {
  Lines texts;
  while (texts.size() < 300) texts.push_back(numbered_rows(3, 1, fmt::format("A{}", texts.size())));
  CHECK(feed({texts.begin() + 10, texts.end()}) == 870);
  CHECK(feed(texts) == 30);
  CHECK(resumptions.size() == 290);
}

TEST_CASE_METHOD(Feeding, "copies and beginnings of a file in one command count once") {
  const std::string cut = trades("123").substr(0, trades("123").size() - 2);
  const Lines texts{trades("12"), trades("1234"), cut, trades("1234")};
  CHECK(feed(texts) == 4);
  CHECK(std::ranges::count(resumptions, options.paths[1], &feeders::Resumption::held_by) == 3);
  CHECK(feed(texts) == 0);
  CHECK(feed_again(texts) == 4);
}

TEST_CASE_METHOD(Feeding, "trades that differ from those fed are refused before anything is published") {
  feed({trades("2346")});
  const std::string other = numbered_rows(5, 1);
  for (const char* minutes : {"23", "2347", "2356", "23456"})
    check_refused({other, trades(minutes)}, "record 4");
  check_refused({trades("12346")}, "its record 2");
}

TEST_CASE_METHOD(Feeding, "files of trades that start alike and then differ need --again once") {
  const Lines texts{trades("123"), trades("1245")};
  check_refused(texts, "0.csv and then differs");
  CHECK(feed_again(texts) == 7);
  CHECK(feed(texts) == 0);
}

TEST_CASE_METHOD(Feeding, "an interrupted --again is resumed by a plain feed") {
  feed({trades("1234")});
  const std::string text = trades(GENERATE("1234", "1256"));
  CHECK(feed_again({text}, 3) == 3);
  CHECK(resumptions.empty());
  CHECK(feed({text}) == 1);
  CHECK(feed({text}) == 0);
  CHECK(feed({trades("1234")}) == 0);
}

TEST_CASE_METHOD(Feeding, "a file is resumed wherever its writer had got to") {
  const std::string whole = trades("12345");
  for (std::size_t size = trades("12").size(); size <= trades("123").size(); ++size) {
    CAPTURE(size);
    next_positions.clear();
    const std::size_t first = feed({whole.substr(0, size)});
    const bool was_cut = first == 3 && !applied.back().ends_with(" 125");
    CHECK(feed({whole.substr(0, size)}) == 0);
    CHECK(feed({whole}) == 5 - first);
    CHECK(resumptions.at(0).last_was_cut == was_cut);
    CHECK(feed({whole}) == 0);
  }
}

TEST_CASE_METHOD(Feeding, "a row put before a last line with no end is not taken for that line") {
  feed({trades("124").substr(0, trades("124").size() - 1)});
  check_refused({trades("1234")}, "record 3");
}

TEST_CASE_METHOD(Feeding, "bad rows are reported once, and kept every time") {
  const bool reversed = GENERATE(false, true);
  const auto file = [&](std::string minutes) {
    if (reversed) std::ranges::reverse(minutes);
    return trades(minutes);
  };
  options.rejects_path = directory.path("bad.csv");
  CHECK(feed({file("12a4")}) == 3);
  CHECK(rejected_rows == 1);

  CHECK(feed({file("12a4")}) == 0);
  CHECK(rejected_rows == 0);
  CHECK(resumptions.at(0).skipped_bad_rows == 1);
  CHECK(directory.read("bad.csv") == trades("a"));

  CHECK(feed({file("12a4b6")}) == 1);
  CHECK(rejected_rows == 1);
  CHECK(directory.read("bad.csv") == file("ab"));

  check_refused({file("123456")}, "--rejects");
  CHECK(feed({trades("35")}) == 2);
}

TEST_CASE_METHOD(Feeding, "revised bars are fed whole, once, and stand until --again") {
  feed({bars("123")});
  CHECK(feed({bars("1245")}) == 4);
  CHECK(noted(Kind::revised, 0));
  CHECK(feed({bars("1245")}) == 0);
  CHECK(feed({bars("123")}) == 0);
  CHECK(feed({bars("123"), bars("12456")}) == 1);
  CHECK(feed_again({bars("123")}) == 3);
}

TEST_CASE_METHOD(Feeding, "bars are fed whole when their length turns out otherwise") {
  feed({bars("1", 5)});
  CHECK(feed({bars("12", 5)}) == 2);
  CHECK(feed({bars("123", 5)}) == 1);
}

TEST_CASE_METHOD(Feeding, "a file that is rewritten between the plan and its turn is an error") {
  feed({trades("123")});
  options.paths = {directory.write("late.csv", trades("1234")),
                   directory.write("early.csv", numbered_rows(2, 1))};
  feeders::FileSource source(options);
  REQUIRE(source.next().size() == 2);
  directory.write("late.csv", trades(GENERATE("12", "1245")));
  CHECK_THROWS_WITH(source.next(), ContainsSubstring("rewritten"));
}

TEST_CASE_METHOD(Feeding, "files with no records are no sources") {
  CHECK(feed({"", trades(""), trades("1")}) == 1);
  CHECK(resumptions.empty());
}

}  // namespace
}  // namespace tapeline::testing
