// Loops over columns, in the widest vectors that the processor has.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "engine/views/bucket.hpp"

namespace tapeline::views {

// The vector loops need at least this many rows. With fewer, a plain loop is quicker anyway.
inline constexpr std::size_t min_vector_rows = 8;

// Whether every row is sure to pass check_trade(). If not, check them one by one.
bool are_plainly_valid(const std::int64_t* time_ns, const double* price, const double* amount,
                       std::size_t rows, std::int64_t latest_ns);

// Whether none is NaN.
bool are_numbers(const double* values, std::size_t rows);

template <class Byte>
bool are_all_zero(const Byte* bytes, std::size_t rows) {
  static_assert(sizeof(Byte) == 1);
  std::uint8_t bits = 0;
  for (std::size_t row = 0; row < rows; ++row) bits |= reinterpret_cast<const std::uint8_t*>(bytes)[row];
  return bits == 0;
}

// The bucket of each amount or, given prices, of each notional.
void find_buckets_in_vectors(const double* price, const double* amount, std::size_t rows, Bucket* buckets);

inline void find_buckets_one_by_one(const double* price, const double* amount, std::size_t rows,
                                    Bucket* buckets) {
  for (std::size_t row = 0; row < rows; ++row) {
    buckets[row] = bucket_of(price != nullptr ? std::abs(price[row]) * amount[row] : amount[row]);
  }
}

inline void find_buckets(const double* price, const double* amount, std::size_t rows, Bucket* buckets) {
  if (rows < min_vector_rows) return find_buckets_one_by_one(price, amount, rows, buckets);
  find_buckets_in_vectors(price, amount, rows, buckets);
}

}  // namespace tapeline::views
