#include "feeders/files/numbers.hpp"

#include <cstdlib>
#include <random>
#include <string>

#include "tests/support/catch.hpp"

namespace tapeline::feeders {
namespace {

TEST_CASE("a short number is exactly what strtod makes of it, whatever follows the cell") {
  constexpr std::string_view alphabet =
      "012345678901234567890123456789012345678901234567890123456789.....,-/:\xB0";
  std::mt19937 random(3);
  int accepted = 0;
  for (int round = 0; round < 300'000; ++round) {
    std::string padded(40, ' ');
    for (char& byte : padded) byte = alphabet[random() % alphabet.size()];
    const std::string text = padded.substr(0, random() % 19);
    double value = 0;
    if (!parse_short_number({padded.data(), text.size()}, '.', value)) continue;
    ++accepted;
    char* end = nullptr;
    if (std::strtod(text.c_str(), &end) != value || *end != '\0') FAIL(text << " was read as " << value);
  }
  CHECK(accepted > 50'000);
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
