#pragma once

#include <cstdint>

namespace tapeline {

inline constexpr std::int64_t microsecond_ns = 1'000;
inline constexpr std::int64_t millisecond_ns = 1'000'000;
inline constexpr std::int64_t second_ns = 1'000'000'000;
inline constexpr std::int64_t minute_ns = 60 * second_ns;
inline constexpr std::int64_t hour_ns = 60 * minute_ns;
inline constexpr std::int64_t day_ns = 24 * hour_ns;

// Rounds down, also before 1970. The divisor is positive.
constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr std::int64_t floor_to_multiple(std::int64_t value, std::int64_t step) {
  return floor_divide(value, step) * step;
}

}  // namespace tapeline
