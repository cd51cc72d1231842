#include "feeders/files/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include <hwy/targets.h>

#include "feeders/files/short_numbers.hpp"
#include "feeders/files/text.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::feeders {
namespace {

// Cells of up to `most_bytes`, with random bytes after each, against the general parser.
void check_short_numbers(std::mt19937& random, char mark, std::size_t most_bytes) {
  constexpr std::string_view alphabet =
      "012345678901234567890123456789012345678901234567890123456789...,,,-/:\xB0";
  constexpr std::size_t stride = 24;
  const std::size_t count = 1 + random() % most_short_numbers;
  std::string text(count * stride, ' ');
  for (char& byte : text) byte = alphabet[random() % alphabet.size()];
  std::vector<std::string_view> cells;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t size = random() % 100 == 0 ? 0 : 1 + random() % most_bytes;
    cells.push_back(size == 0 ? std::string_view() : std::string_view(text).substr(index * stride, size));
  }

  std::vector<double> values(count);
  const bool converted_all = parse_short_numbers(cells, mark, values.data());
  REQUIRE(converted_all == std::ranges::none_of(values, [](double value) { return std::isnan(value); }));
  for (std::size_t index = 0; index < count; ++index) {
    const std::string_view cell = cells[index];
    const auto digits = std::ranges::count_if(cell, is_digit);
    const bool is_short =
        digits > 0 && cell.size() <= 16 && digits + (contains(cell, mark) ? 1 : 0) == std::ssize(cell);
    const bool is_right =
        is_short ? values[index] == parse_number(cell, mark == '.' ? DecimalMark::point : DecimalMark::comma)
                 : std::isnan(values[index]);
    if (!is_right) FAIL(cell << " was read as " << values[index]);
  }
}

TEST_CASE("short numbers are exactly what the general parser makes of them, on every instruction set") {
  std::mt19937 random(3);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    CAPTURE(hwy::TargetName(target));
    for (int round = 0; round < 4000; ++round)
      check_short_numbers(random, round % 3 == 0 ? ',' : '.', round % 2 == 0 ? 8 : 18);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("numbers are read as spreadsheets write them") {
  CHECK(parse_number("3.844E-5", DecimalMark::point) == 3.844e-5);
  CHECK(parse_number(" +1,234,567.5 ", DecimalMark::point) == 1234567.5);
  CHECK(parse_number("-$1'234.5", DecimalMark::point) == -1234.5);
  CHECK(parse_number("−1.234,5 €", DecimalMark::comma) == -1234.5);
  CHECK(parse_number("1\u00A0234,5", DecimalMark::comma) == 1234.5);
  CHECK(parse_number("1,234", DecimalMark::point) == 1234);
  CHECK(parse_number("1,234", DecimalMark::comma) == 1.234);
}

TEST_CASE("what is not wholly a number is refused") {
  const auto* text = GENERATE("", "-", ".", "1.2.3", "12,34", "1,2345", "1234,567", "0,123", "1 2", "5k",
                              "0x10", "--1", "+-1", "1e");
  CAPTURE(text);
  CHECK_FALSE(parse_number(text, DecimalMark::point));
}

TEST_CASE("while the decimal mark is unsettled, only numbers with one reading are read") {
  CHECK(parse_number("10,5", DecimalMark::unsettled) == 10.5);
  CHECK(parse_number("0.125", DecimalMark::unsettled) == 0.125);
  CHECK(parse_number("1.234.567", DecimalMark::unsettled) == 1234567);
  CHECK(is_ambiguous_number("1,234", DecimalMark::unsettled));
  CHECK(is_ambiguous_number("1.234", DecimalMark::unsettled));
  CHECK(is_ambiguous_number("1,234", DecimalMark::likely_point));
  CHECK(parse_number("1.234", DecimalMark::likely_point) == 1.234);
}

}  // namespace
}  // namespace tapeline::feeders
