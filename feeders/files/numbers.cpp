#include "feeders/files/numbers.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <fast_float/fast_float.h>

#include "feeders/files/text.hpp"

namespace tapeline::feeders {
namespace {

constexpr std::array<std::string_view, 4> currency_signs{"$", "€", "£", "¥"};
constexpr std::array<std::string_view, 5> group_marks{" ", "'", "’", no_break_space, narrow_no_break_space};

std::optional<double> parse_plain(std::string_view text, char mark) {
  const char* const end = text.data() + text.size();
  double value = 0;
  const auto result = fast_float::from_chars_advanced(
      text.data(), end, value, fast_float::parse_options(fast_float::chars_format::general, mark));
  // Out of range is infinite or zero, which check() judges.
  if (result.ec == std::errc::invalid_argument || result.ptr != end) return std::nullopt;
  return value;
}

std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

bool consume_group_mark(std::string_view& text, char decimal_mark) {
  return consume_prefix(text, decimal_mark == '.' ? "," : ".") ||
         std::ranges::any_of(group_marks, [&](std::string_view mark) { return consume_prefix(text, mark); });
}

std::optional<double> parse_decorated(std::string_view text, char mark) {
  text = trim(text);
  std::string plain;
  if (consume_prefix(text, "-") || consume_prefix(text, "−")) {
    plain = "-";
  } else {
    consume_prefix(text, "+");
  }
  for (const std::string_view sign : currency_signs) {
    if (consume_prefix(text, sign) || consume_suffix(text, sign)) text = trim(text);
  }

  const std::string_view first_group = consume_digits(text);
  plain += first_group;
  const bool may_be_grouped = !first_group.empty() && first_group.size() <= 3 && first_group[0] != '0';
  while (may_be_grouped && consume_group_mark(text, mark)) {
    const std::string_view group = consume_digits(text);
    if (group.size() != 3 || text.starts_with('e') || text.starts_with('E')) return std::nullopt;
    plain += group;
  }
  if (text.starts_with('-')) return std::nullopt;
  return parse_plain(plain.append(text), mark);
}

std::optional<double> parse_with(std::string_view text, char mark) {
  const auto value = parse_plain(text, mark);
  return value ? value : parse_decorated(text, mark);
}

}  // namespace

std::optional<double> parse_number(std::string_view text, DecimalMark mark) {
  if (mark == DecimalMark::point) return parse_with(text, '.');
  if (mark == DecimalMark::comma) return parse_with(text, ',');
  if (!contains(text, ',') && (mark == DecimalMark::likely_point || !contains(text, '.'))) {
    if (const auto value = parse_with(text, '.')) return value;
  }
  const auto proven = proven_mark(text);
  return proven ? parse_with(text, *proven == DecimalMark::point ? '.' : ',') : std::nullopt;
}

std::optional<DecimalMark> proven_mark(std::string_view text) {
  if (!contains(text, '.') && !contains(text, ',')) return std::nullopt;
  const bool fits_point = parse_with(text, '.').has_value();
  const bool fits_comma = parse_with(text, ',').has_value();
  if (fits_point == fits_comma) return std::nullopt;
  return fits_point ? DecimalMark::point : DecimalMark::comma;
}

bool is_ambiguous_number(std::string_view text, DecimalMark mark) {
  return !parse_number(text, mark) && parse_with(text, '.') && parse_with(text, ',');
}

}  // namespace tapeline::feeders
