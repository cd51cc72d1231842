// Eight decimal digits at once, in one word. Cells vary in length, so a loop over their bytes would
// mispredict its end nearly every time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tapeline::feeders {

inline constexpr std::array<std::int64_t, 19> powers_of_ten = [] {
  std::array<std::int64_t, 19> powers{1};
  for (std::size_t index = 1; index < powers.size(); ++index) powers[index] = 10 * powers[index - 1];
  return powers;
}();

constexpr std::uint64_t in_every_byte(std::uint8_t byte) { return 0x0101'0101'0101'0101ULL * byte; }

// Turns '0' to '9' into 0 to 9, and every other byte into something larger.
constexpr std::uint64_t to_digits(std::uint64_t word) { return word ^ in_every_byte('0'); }

// Sets the top bit of each byte that is above 9.
constexpr std::uint64_t find_non_digits(std::uint64_t digits) {
  return (((digits & in_every_byte(0x7F)) + in_every_byte(0x7F - 9)) | digits) & in_every_byte(0x80);
}

// Keeps the first 1 to 8 digits, with zeros in front.
constexpr std::uint64_t first_digits(std::uint64_t digits, std::size_t count) {
  return digits << (64 - 8 * count);
}

constexpr std::int64_t value_of_digits(std::uint64_t digits) {
  const std::uint64_t twos = (digits * (10 << 8 | 1) >> 8) & 0x00FF'00FF'00FF'00FF;
  const std::uint64_t fours = (twos * (100 << 16 | 1) >> 16) & 0x0000'FFFF'0000'FFFF;
  return static_cast<std::int64_t>(fours * (10'000ULL << 32 | 1) >> 32);
}

}  // namespace tapeline::feeders
