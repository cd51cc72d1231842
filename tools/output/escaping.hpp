// Keeps users' text as text in each output format.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace tapeline::output {

// Copies the text, and returns whether it is sure to need no quoting or escape in any format, but for its
// first byte. Names mostly are, and are short, so they go a word at a time, the last one overlapping.
inline bool copy_if_plain(char* out, std::string_view text) {
  std::uint64_t doubts = 0;
  const auto examine = [&](std::uint64_t word) {
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    // A byte's top bit is set if it is below '-', above '~', or one of two in between.
    doubts |= (word - '-' * ones) | word | (word + ones) | ((word ^ ';' * ones) - ones) |
              ((word ^ '\\' * ones) - ones);
  };
  const auto copy = [&](auto part, std::size_t offset) -> std::uint64_t {
    std::memcpy(&part, text.data() + offset, sizeof part);
    std::memcpy(out + offset, &part, sizeof part);
    return part;
  };
  const std::size_t size = text.size();
  if (size > 8) {
    for (std::size_t offset = 0; offset < size - 8; offset += 8) examine(copy(std::uint64_t{}, offset));
    examine(copy(std::uint64_t{}, size - 8));
  } else if (size >= 4) {
    examine(copy(std::uint32_t{}, 0) | copy(std::uint32_t{}, size - 4) << 32);
  } else if (size != 0) {
    constexpr std::uint64_t letters = 0x4141'4141'4100'0000;
    examine(copy(std::uint8_t{}, 0) | copy(std::uint8_t{}, size / 2) << 8 |
            copy(std::uint8_t{}, size - 1) << 16 | letters);
  }
  return (doubts & 0x8080'8080'8080'8080) == 0;
}

constexpr bool starts_formula(char byte) {
  return byte == '=' || byte == '+' || byte == '-' || byte == '@' || byte == '\t' || byte == '\r';
}

// Each of the next three needs this much room, and returns the end of its text.
constexpr std::size_t escaped_room_bytes(std::string_view text) { return 6 * text.size() + 3; }

// Without its quotes. JSON cannot hold bytes that are not UTF-8, so in such text they are read as Latin-1.
char* put_json_string(char* out, std::string_view text);

// Quoted where needed, and never taken for a formula by a spreadsheet.
char* put_csv_cell(char* out, std::string_view text);

// With nothing left that a terminal would act on.
char* put_for_terminal(char* out, std::string_view text);
std::string for_terminal(std::string_view text);

}  // namespace tapeline::output
