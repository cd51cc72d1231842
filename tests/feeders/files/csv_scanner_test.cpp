#include "feeders/files/csv_scanner.hpp"

#include <random>

#include <hwy/targets.h>

#include "feeders/files/chunk_reader.hpp"
#include "tests/feeders/files/reading.hpp"

namespace tapeline::feeders {
namespace {

struct Expected {
  std::vector<std::uint32_t> cells;
  std::vector<std::uint32_t> rows;
  WholeRows whole;
  bool all_bare = true;
};

Expected scan_byte_by_byte(std::string_view text) {
  enum class State { cell_start, bare, quoted, after_quote } state = State::cell_start;
  Expected expected;
  std::size_t lines = 0;
  for (std::uint32_t offset = 0; offset < text.size(); ++offset) {
    const char byte = text[offset];
    if (byte == '\r' || (byte == '\n' && !text.substr(0, offset).ends_with('\r'))) ++lines;
    const bool ends_cell = state != State::quoted && (byte == ',' || is_line_end(byte));
    if (ends_cell != (state == State::cell_start))
      expected.all_bare &= is_ordinary(text[offset - static_cast<std::uint32_t>(ends_cell)]);
    if (state == State::quoted) {
      if (byte == '"') state = State::after_quote;
    } else if (ends_cell) {
      state = State::cell_start;
      expected.cells.push_back(offset);
      if (byte == ',') continue;
      expected.rows.push_back(static_cast<std::uint32_t>(expected.cells.size()));
      expected.whole = {offset + 1, lines};
    } else {
      state = byte == '"' && state != State::bare ? State::quoted : State::bare;
    }
  }
  return expected;
}

std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t size) {
  std::string text(size, ' ');
  for (char& byte : text) byte = alphabet[random() % alphabet.size()];
  return text;
}

TEST_CASE("the scanner agrees with a plain state machine, on every instruction set") {
  constexpr auto alphabets = std::to_array<std::string_view>(
      {"a,\"\n\r", "aaaaaaaaaaaa,,,\"\n", "\"\"\"\",\n", ",\n",
       "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa,,,,,\n\n \xA0\"\r"});
  std::mt19937 random(1);
  CsvScanner scanner;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (int round = 0; round < 4000; ++round) {
      // The text goes on into the padding, which must not count.
      const std::size_t size = random() % 300;
      const std::string padded =
          random_text(random, alphabets[round % alphabets.size()], size + text_padding_bytes);
      const std::string_view text(padded.data(), size);
      CAPTURE(hwy::TargetName(target), text);
      const Expected expected = scan_byte_by_byte(text);
      const CsvScanner::Ends ends = scanner.scan(text, ',');
      REQUIRE(std::vector(ends.cells.begin(), ends.cells.end()) == expected.cells);
      REQUIRE(std::vector(ends.rows.begin(), ends.rows.end()) == expected.rows);
      REQUIRE(ends.all_bare == expected.all_bare);
      REQUIRE(find_whole_rows(text, ',').size_bytes == expected.whole.size_bytes);
      REQUIRE(find_whole_rows(text, ',').lines == expected.whole.lines);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("chunks of any size end where rows end, and know their lines") {
  std::mt19937 random(2);
  const testing::ScratchDirectory scratch;
  for (int round = 0; round < 300; ++round) {
    std::string text = random_text(random, "aaaaaaaa,,\"\n\r", 1500);
    text.resize(scan_byte_by_byte(text).whole.size_bytes);
    const Chunk whole(text);
    const Expected expected = scan_byte_by_byte(text);

    ChunkReader reader(scratch.write("in.csv", text), 1 + random() % 200);
    reader.start_rows(',');
    std::size_t end = 0;
    for (Chunk chunk; reader.read(chunk);) {
      const bool split_crlf = end > 0 && text.compare(end - 1, 2, "\r\n") == 0;
      REQUIRE(chunk.origin.offset == end + (split_crlf ? 1 : 0));
      REQUIRE(chunk.text() == text.substr(chunk.origin.offset, chunk.text().size()));
      REQUIRE(chunk.origin.first_line == whole.line_of(whole.text().substr(chunk.origin.offset)));
      end = chunk.origin.offset + chunk.text().size();
      REQUIRE(std::ranges::binary_search(expected.cells, end - 1));
      REQUIRE(is_line_end(text[end - 1]));
    }
    REQUIRE((end == text.size() || text.substr(end - 1) == "\r\n"));
  }
}

}  // namespace
}  // namespace tapeline::feeders
