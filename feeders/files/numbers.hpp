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

// The usual cell: up to seven digits, then perhaps the mark and up to eight more. Reads 16 bytes whatever
// the text's size. Fifteen digits and the power of ten are exact, so the one division rounds correctly.
inline bool parse_short_number(std::string_view text, char mark, double& value) {
  if (text.empty()) return false;
  const std::uint64_t head = to_digits(load_word(text.data()));
  const std::size_t run = std::countr_zero(find_non_digits(head) | 1ULL << 63) / 8;
  if (run >= text.size()) {
    value = static_cast<double>(value_of_digits(first_digits(head, text.size())));
    return true;
  }
  const std::size_t decimals = text.size() - run - 1;
  if (run == 0 || text[run] != mark || decimals - 1 >= 8) return false;
  const std::uint64_t fraction = first_digits(to_digits(load_word(text.data() + run + 1)), decimals);
  if (find_non_digits(fraction) != 0) return false;
  const std::int64_t scale = powers_of_ten[decimals];
  const std::int64_t scaled = value_of_digits(first_digits(head, run)) * scale + value_of_digits(fraction);
  value = static_cast<double>(scaled) / static_cast<double>(scale);
  return true;
}

}  // namespace tapeline::feeders
