// The counts of 64 neighbouring buckets. Busy assets fill such pages, and plain loops over them vectorise.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "engine/views/bucket.hpp"

namespace tapeline::views {

inline constexpr Bucket page_buckets = 64;
using CountPage = std::array<std::uint16_t, page_buckets>;

inline std::uint32_t total_of(const CountPage& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::uint32_t{0});
}

// In halves, or GCC would use a string instruction, which is slow to start.
inline void clear(CountPage& counts) {
  std::fill_n(counts.begin(), page_buckets / 2, 0);
  std::fill_n(counts.begin() + page_buckets / 2, page_buckets / 2, 0);
}

// Every bit that is set in any count.
inline std::uint16_t bits_in(const CountPage& counts) {
  std::uint16_t bits = 0;
  for (const std::uint16_t count : counts) bits |= count;
  return bits;
}

// A bit for each cell that is not zero.
inline std::uint64_t used_cells(const CountPage& counts) {
  std::array<std::uint8_t, page_buckets> is_used{};
  for (Bucket cell = 0; cell < page_buckets; ++cell) is_used[cell] = counts[cell] != 0 ? 1 : 0;
  // Whether a cell is empty cannot be predicted, so bits are gathered by multiplying, eight at a time.
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t mask = 0;
  for (Bucket cell = 0; cell < page_buckets; cell += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &is_used[cell], sizeof eight);
    mask |= (eight * 0x0102'0408'1020'4080 >> 56) << cell;
  }
  return mask;
}

// Calls visit(bucket, count) for those that are not zero, in rising order.
template <class Visit>
void for_each_count(Bucket first, const CountPage& counts, Visit visit) {
  for (std::uint64_t mask = used_cells(counts); mask != 0; mask &= mask - 1) {
    const auto cell = static_cast<Bucket>(std::countr_zero(mask));
    visit(first + cell, std::uint64_t{counts[cell]});
  }
}

}  // namespace tapeline::views
