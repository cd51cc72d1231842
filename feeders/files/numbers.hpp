// Prices and amounts, as programs and spreadsheets write them.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "feeders/files/digits.hpp"
#include "feeders/files/text.hpp"

namespace tapeline::feeders {

// Which of '.' and ',' is the decimal mark. The other may group thousands. While that is unsettled, a
// number that can be read only one way is, and one that can be read both ways is refused.
enum class DecimalMark : std::uint8_t {
  point,
  comma,
  unsettled,
  likely_point,  // as unsettled, except that 1.234 is a little over one
};

// Accepts exponents, NaN and infinity, grouped thousands, and a currency sign.
std::optional<double> parse_number(std::string_view text, DecimalMark mark);

// The mark that a number proves, if it can be read only one way.
std::optional<DecimalMark> proven_mark(std::string_view text);

// The text is a number only once the mark is settled.
bool is_ambiguous_number(std::string_view text, DecimalMark mark);

// The usual cell: up to eight bytes of digits, with at most one decimal mark. Reads eight bytes whatever
// the text's size. The digits and the power of ten are exact, so the one division rounds correctly.
inline bool parse_short_number(std::string_view text, char mark, double& value) {
  if (text.size() - 1 >= 8) return false;
  std::uint64_t digits = first_digits(to_digits(load_word(text.data())), text.size());
  const std::uint64_t others = find_non_digits(digits);
  std::size_t decimals = 0;
  if (others != 0) {
    decimals = std::countl_zero(others) / 8;
    if ((others & (others - 1)) != 0 || text[text.size() - 1 - decimals] != mark || text.size() == 1) {
      return false;
    }
    const std::uint64_t before_mark = (others >> 7) - 1;
    const std::uint64_t after_mark = -(others << 1);
    digits = (digits & before_mark) << 8 | (digits & after_mark);
  }
  value = static_cast<double>(value_of_digits(digits)) / static_cast<double>(powers_of_ten[decimals]);
  return true;
}

}  // namespace tapeline::feeders
