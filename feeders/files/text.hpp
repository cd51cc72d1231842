// Small operations on the text of cells.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace tapeline::feeders {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view no_break_space = "\xC2\xA0";
inline constexpr std::string_view narrow_no_break_space = "\xE2\x80\xAF";

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

constexpr bool contains(std::string_view text, char byte) {
  return text.find(byte) != std::string_view::npos;
}

constexpr bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr bool consume_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

constexpr std::string_view trim(std::string_view text) {
  while (consume_prefix(text, " ") || consume_prefix(text, "\t") || consume_prefix(text, no_break_space)) {
  }
  while (consume_suffix(text, " ") || consume_suffix(text, "\t") || consume_suffix(text, no_break_space)) {
  }
  return text;
}

// For a message: in quotes, without control characters, and cut short.
std::string excerpt(std::string_view text);

// Eight bytes as one word, the first byte lowest.
inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace tapeline::feeders
