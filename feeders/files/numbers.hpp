// Prices and amounts, as programs and spreadsheets write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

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

}  // namespace tapeline::feeders
