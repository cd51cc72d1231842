// Histogram buckets of positive doubles: the exponent and the top 10 bits of the mantissa. Buckets are in
// the order of their values, and none is wider than 1/1024 of its lower bound, which is under 0.1%.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace tapeline::views {

using Bucket = std::uint32_t;

inline constexpr int bucket_shift = 52 - 10;
inline constexpr Bucket no_bucket = UINT32_MAX;
inline constexpr Bucket last_bucket =
    std::bit_cast<std::uint64_t>(std::numeric_limits<double>::max()) >> bucket_shift;

// Zero and NaN have no bucket. A product that overflowed goes into the last one.
inline Bucket bucket_of(double value) {
  if (!(value > 0)) return no_bucket;
  return static_cast<Bucket>(
      std::bit_cast<std::uint64_t>(std::min(value, std::numeric_limits<double>::max())) >> bucket_shift);
}

inline double lower_bound_of(Bucket bucket) {
  return std::bit_cast<double>(std::uint64_t{bucket} << bucket_shift);
}

}  // namespace tapeline::views
