#include "engine/views/day_counts.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace tapeline::views {
namespace {

std::uint64_t get_checked(const std::uint8_t*& next) {
  std::uint64_t value = *next & 0x7F;
  for (int shift = 7; *next++ >= 0x80; shift += 7) {
    require(shift < 63, "a number is too long");
    value |= std::uint64_t{*next & 0x7FU} << shift;
  }
  return value;
}

}  // namespace

void DayCounts::add_page(Bucket first, const CountPage& counts) {
  const auto digits = static_cast<std::uint8_t>((std::bit_width(bits_in(counts)) + 3) / 4);
  std::uint16_t used = 0;
  for (const std::uint16_t count : counts) used = static_cast<std::uint16_t>(used + (count != 0 ? 1 : 0));
  if (std::size_t{2} * used <= digits * digit_bytes)
    return for_each_count(first, counts, [&](Bucket bucket, std::uint64_t count) { add(bucket, count); });

  make_room(longest_entry + digits * digit_bytes);
  put_entry(first, 0);
  bytes_[static_cast<std::ptrdiff_t>(size_++)] = digits;
  for (int shift = 0; shift < 4 * digits; shift += 4, size_ += digit_bytes) {
    std::array<std::uint8_t, digit_bytes> pairs{};
    for (std::size_t cell = 0; cell < digit_bytes; ++cell) {
      pairs[cell] = static_cast<std::uint8_t>((counts[cell] >> shift & 15) |
                                              (counts[cell + digit_bytes] >> shift & 15) << 4);
    }
    std::ranges::copy(pairs, bytes_.get() + size_);
  }
}

CountPage DayCounts::get_page(const std::uint8_t*& next) {
  const std::size_t digits = *next++;
  const auto digit_of = [next](std::size_t digit) {
    std::array<std::uint8_t, digit_bytes> pairs{};
    std::copy_n(next + digit * digit_bytes, digit_bytes, pairs.begin());
    CountPage cells;
    for (std::size_t cell = 0; cell < digit_bytes; ++cell) {
      cells[cell] = pairs[cell] & 15;
      cells[cell + digit_bytes] = pairs[cell] >> 4;
    }
    return cells;
  };
  CountPage counts = digit_of(digits - 1);
  for (std::size_t digit = digits - 1; digit-- > 0;) {
    std::ranges::transform(
        counts, digit_of(digit), counts.begin(),
        [](std::uint16_t high, std::uint16_t low) { return static_cast<std::uint16_t>(high << 4 | low); });
  }
  next += digits * digit_bytes;
  return counts;
}

std::uint64_t DayCounts::read(std::string_view list, std::uint64_t most) {
  // The zeros end an entry that was cut short.
  constexpr std::size_t zeros = 3;
  clear();
  reallocate(list.size() + zeros);
  std::fill_n(std::ranges::copy(list, bytes_.get()).out, zeros, 0);

  std::uint64_t bucket = 0;
  std::uint64_t room = most;
  for (const std::uint8_t *next = bytes_.get(), *end = next + list.size(); next != end;) {
    bucket += unzigzag(get_checked(next));
    std::uint64_t count = get_checked(next);
    if (count == 0) {
      require(bucket % page_buckets == 0 && *next >= 1 && *next <= 4 &&
                  end - next > static_cast<std::ptrdiff_t>(*next * digit_bytes),
              "a page of a day's counts is malformed");
      count = total_of(get_page(next));
    }
    require(next <= end && bucket <= last_bucket && count - 1 < room, "a day's counts are out of range");
    room -= count;
  }
  size_ = list.size();
  last_bucket_ = static_cast<Bucket>(bucket);
  return most - room;
}

void DayCounts::tidy() {
  constexpr std::size_t worth_tidying = 64 << 10;
  if (size_ < std::max(worth_tidying, 2 * tidy_size_)) return;

  std::vector<std::pair<Bucket, std::uint64_t>> entries;
  for_each([&](Bucket bucket, std::uint64_t count) { entries.emplace_back(bucket, count); });
  std::ranges::sort(entries);
  clear();
  for (auto entry = entries.begin(); entry != entries.end();) {
    const Bucket bucket = entry->first;
    std::uint64_t total = 0;
    for (; entry != entries.end() && entry->first == bucket; ++entry) total += entry->second;
    add(bucket, total);
  }
  tidy_size_ = size_;
}

void DayCounts::clear() {
  if (bytes_.use_count() != 1) *this = {};
  size_ = tidy_size_ = last_bucket_ = 0;
}

void DayCounts::reallocate(std::size_t capacity) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): its size is not fixed
  auto bytes = std::make_shared_for_overwrite<std::uint8_t[]>(capacity);
  std::copy_n(bytes_.get(), size_, bytes.get());
  bytes_ = std::move(bytes);
  capacity_ = capacity;
}

}  // namespace tapeline::views
