// How numbers and times are written, in every format.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <fmt/format.h>

namespace tapeline::output {

// ISO 8601 in UTC, with 0, 3, 6 or 9 decimals.
struct Time {
  std::int64_t ns;
};

// A sum or a mean, to 15 significant digits, so that 0.1 + 0.2 is 0.3.
struct Rounded {
  double value;
};

// Each needs this much room, and returns the end of its text. It may leave garbage after that.
inline constexpr std::size_t value_room_bytes = 40;
char* put(char* out, Time time);
char* put(char* out, Rounded number);
// The shortest text that reads back as the same double.
char* put(char* out, double number);
char* put(char* out, std::uint64_t number);

template <class Value>
void append(fmt::memory_buffer& out, Value value) {
  std::array<char, value_room_bytes> text{};
  out.append(text.data(), put(text.data(), value));
}

// For sentences: 1,234,567.
std::string with_commas(std::uint64_t number);
// "1 row", "2,000 rows".
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace tapeline::output
