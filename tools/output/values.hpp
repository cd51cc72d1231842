// How numbers and times are written, in every format.
#pragma once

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

void append(fmt::memory_buffer& out, Time time);
void append(fmt::memory_buffer& out, Rounded number);
// The shortest text that reads back as the same double.
void append(fmt::memory_buffer& out, double number);
void append(fmt::memory_buffer& out, std::uint64_t number);

// For sentences: 1,234,567.
std::string with_commas(std::uint64_t number);
// "1 row", "2,000 rows".
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace tapeline::output
