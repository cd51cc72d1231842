#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

#include "ipc/time_units.hpp"

namespace tapeline::store {

// A candle's start, which is a whole second, in as few bits as that takes.
inline std::uint64_t start_order(std::int64_t start_ns) {
  return start_ns / second_ns - INT64_MIN / second_ns;
}

// A stable sort by an unsigned field. It takes a pass for every 11 bits in which the field varies, and the
// starts and assets of a few files' candles vary in few.
template <class Items, class Field>
void radix_sort(Items& items, Items& spare, Field field) {
  constexpr int most_bits_per_pass = 11;
  if (items.empty()) return;
  const std::uint64_t first = field(items[0]);
  std::uint64_t least = first;
  std::uint64_t most = first;
  std::uint64_t varying = 0;
  for (const auto& item : items) {
    const std::uint64_t value = field(item);
    least = std::min(least, value);
    most = std::max(most, value);
    varying |= value ^ first;
  }
  const int end_bit = 64 - std::countl_zero(most - least);
  spare.resize(items.size());
  for (int bit = std::countr_zero(varying); bit < end_bit;) {
    const int passes_left = (end_bit - bit - 1) / most_bits_per_pass + 1;
    const int width = (end_bit - bit - 1) / passes_left + 1;
    const std::uint64_t mask = (1U << width) - 1;
    const auto digit_of = [=](const auto& item) { return (field(item) - least) >> bit & mask; };
    std::array<std::uint32_t, 1 << most_bits_per_pass> places;
    std::fill_n(places.begin(), mask + 1, 0);
    for (const auto& item : items) ++places[digit_of(item)];
    std::exclusive_scan(places.begin(), places.begin() + mask + 1, places.begin(), 0U);
    for (const auto& item : items) spare[places[digit_of(item)]++] = item;
    items.swap(spare);
    bit += width;
  }
}

}  // namespace tapeline::store
