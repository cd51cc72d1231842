#include "tools/output/escaping.hpp"

#include <simdjson.h>

#include <algorithm>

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

// This compiles to a test of one bit.
template <char... List>
bool is_among(char byte) {
  return ((byte == List) || ...);
}

}  // namespace

void append_json_string(fmt::memory_buffer& out, std::string_view text) {
  out.push_back('"');
  if (std::ranges::all_of(
          text, [](char byte) { return is_printable_ascii(byte) && byte != '"' && byte != '\\'; })) {
    append_text(out, text);
  } else {
    const bool valid = is_utf8(text);
    for (const char byte : text) {
      if (byte == '"' || byte == '\\') out.push_back('\\');
      const auto code = static_cast<unsigned char>(byte);
      if (is_printable_ascii(code) || (code >= 0x80 && valid)) {
        out.push_back(byte);
      } else {
        fmt::format_to(fmt::appender(out), "\\u{:04x}", code);
      }
    }
  }
  out.push_back('"');
}

void append_csv_cell(fmt::memory_buffer& out, std::string_view text) {
  // Semicolons and tabs are quoted too: a spreadsheet may split on them, and find a formula after one.
  bool quoted = false;
  for (const char byte : text) quoted |= is_among<',', '"', '\n', '\r', ';', '\t'>(byte);
  if (quoted) out.push_back('"');
  if (!text.empty() && is_among<'=', '+', '-', '@', '\t', '\r'>(text.front())) out.push_back('\'');
  if (!quoted) return append_text(out, text);
  for (const char byte : text) {
    if (byte == '"') out.push_back('"');
    out.push_back(byte);
  }
  out.push_back('"');
}

std::string for_terminal(std::string_view text) {
  if (std::ranges::all_of(text, is_printable_ascii)) return std::string(text);
  const bool valid = is_utf8(text);
  std::string shown;
  std::size_t control_end = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto code = static_cast<unsigned char>(text[index]);
    control_end = std::max(control_end, index + length_of_unicode_control(text.substr(index)));
    if (is_printable_ascii(code) || (code >= 0x80 && valid && index >= control_end)) {
      shown += text[index];
    } else {
      shown += fmt::format("\\x{:02x}", code);
    }
  }
  return shown;
}

}  // namespace tapeline::output
