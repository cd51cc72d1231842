#include "tools/output/escaping.hpp"

#include <simdjson.h>

#include <algorithm>

#include <fmt/core.h>

namespace tapeline::output {
namespace {

bool is_printable_ascii(unsigned char byte) { return byte >= 0x20 && byte < 0x7F; }

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

// The C1 controls, and the marks that turn the direction of text.
std::size_t length_of_unicode_control(std::string_view text) {
  const auto is_between = [&](std::string_view first, std::string_view last) {
    const std::string_view start = text.substr(0, first.size());
    return first <= start && start <= last;
  };
  if (is_between("\xC2\x80", "\xC2\x9F")) return 2;
  // NOLINTNEXTLINE(misc-misleading-bidirectional): they are escaped here
  return is_between("\xE2\x80\xA8", "\xE2\x80\xAE") || is_between("\xE2\x81\xA6", "\xE2\x81\xA9") ? 3 : 0;
}

// Semicolons and tabs too: a spreadsheet may split on them, and find a formula after one.
bool needs_csv_quotes(char byte) {
  return byte == ',' || byte == '"' || byte == '\n' || byte == '\r' || byte == ';' || byte == '\t';
}

}  // namespace

char* put_json_string(char* out, std::string_view text) {
  const bool valid = is_utf8(text);
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') *out++ = '\\';
    const auto code = static_cast<unsigned char>(byte);
    if (is_printable_ascii(code) || (code >= 0x80 && valid)) {
      *out++ = byte;
    } else {
      out = fmt::format_to(out, "\\u{:04x}", code);
    }
  }
  return out;
}

char* put_csv_cell(char* out, std::string_view text) {
  const bool quoted = std::ranges::any_of(text, needs_csv_quotes);
  if (quoted) *out++ = '"';
  if (!text.empty() && starts_formula(text.front())) *out++ = '\'';
  for (const char byte : text) {
    if (byte == '"') *out++ = '"';
    *out++ = byte;
  }
  if (quoted) *out++ = '"';
  return out;
}

char* put_for_terminal(char* out, std::string_view text) {
  const bool valid = is_utf8(text);
  std::size_t control_end = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto code = static_cast<unsigned char>(text[index]);
    if (code >= 0x80)
      control_end = std::max(control_end, index + length_of_unicode_control(text.substr(index)));
    if (is_printable_ascii(code) || (code >= 0x80 && valid && index >= control_end)) {
      *out++ = text[index];
    } else {
      out = fmt::format_to(out, "\\x{:02x}", code);
    }
  }
  return out;
}

std::string for_terminal(std::string_view text) {
  std::string shown(escaped_room_bytes(text), '\0');
  shown.resize(put_for_terminal(shown.data(), text) - shown.data());
  return shown;
}

}  // namespace tapeline::output
