// What one day added to a histogram, kept so that it can be taken out again.
//
// It is a list of (step from the previous bucket, count), each a variable-length integer: usually two
// bytes a bucket. Buckets may come in any order and repeat; the list is tidied when it has doubled.
//
// Copies share their bytes, which are never overwritten while they do. Only one of them may be changed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "engine/views/bucket.hpp"
#include "ipc/archive.hpp"

namespace tapeline::views {

class DayCounts {
 public:
  // The list grows by a quarter, not double: these lists are most of the engine's memory.
  void add(Bucket bucket, std::uint64_t count) {
    if (capacity_ - size_ < longest_entry) reallocate(size_ + size_ / 4 + 4 * longest_entry);
    const std::int64_t step = std::int64_t{bucket} - last_bucket_;
    std::uint8_t* const start = bytes_.get() + size_;
    std::uint8_t* const end = put(put(start, static_cast<std::uint64_t>(step * 2 ^ step >> 63)), count);
    size_ += end - start;
    last_bucket_ = bucket;
  }

  // Calls visit(bucket, count) for each entry.
  template <class Visit>
  void for_each(Visit visit) const {
    Bucket bucket = 0;
    for (const std::uint8_t *next = bytes_.get(), *end = next + size_; next != end;) {
      const std::uint64_t step = get(next);
      bucket += static_cast<Bucket>(step >> 1 ^ -(step & 1));
      visit(bucket, get(next));
    }
  }

  std::string_view bytes() const { return {reinterpret_cast<const char*>(bytes_.get()), size_}; }

  // Becomes the list that bytes() once gave, and calls visit(bucket, count) for each entry. Returns the sum
  // of the counts. Throws Malformed, also if that sum is over `most`.
  template <class Visit>
  std::uint64_t read(std::string_view list, std::uint64_t most, Visit visit) {
    std::uint64_t bucket = 0;
    std::uint64_t room = most;
    for (const std::uint8_t *next = copy_in(list), *end = next + size_; next != end;) {
      std::uint64_t step = next[0];
      std::uint64_t count = next[1];
      if ((step | count) < 0x80) [[likely]] {
        next += 2;
      } else {
        step = get_checked(next);
        count = get_checked(next);
      }
      bucket += unzigzag(step);
      require(next <= end && bucket <= last_bucket && count - 1 < room, "a day's counts are out of range");
      room -= count;
      visit(static_cast<Bucket>(bucket), count);
    }
    last_bucket_ = static_cast<Bucket>(bucket);
    return most - room;
  }

  // Merges repeated buckets, if there may be many.
  void tidy();

  // Keeps the memory for another day, unless it is shared.
  void clear();

 private:
  static constexpr std::size_t longest_entry = 4 + 10;

  static std::uint8_t* put(std::uint8_t* next, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) *next++ = static_cast<std::uint8_t>(value | 0x80);
    *next++ = static_cast<std::uint8_t>(value);
    return next;
  }

  static std::uint64_t get(const std::uint8_t*& next) {
    std::uint64_t value = *next & 0x7F;
    for (int shift = 7; *next++ >= 0x80; shift += 7) value |= std::uint64_t{*next & 0x7FU} << shift;
    return value;
  }

  static std::uint64_t get_checked(const std::uint8_t*& next) {
    std::uint64_t value = *next & 0x7F;
    for (int shift = 7; *next++ >= 0x80; shift += 7) {
      require(shift < 63, "a number is too long");
      value |= std::uint64_t{*next & 0x7FU} << shift;
    }
    return value;
  }

  void reallocate(std::size_t capacity);
  // Two zeros follow the copy, which end an entry that was cut short.
  const std::uint8_t* copy_in(std::string_view list);

  std::shared_ptr<std::uint8_t[]> bytes_;  // NOLINT(modernize-avoid-c-arrays): its size is not fixed
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  std::size_t tidy_size_ = 0;
  Bucket last_bucket_ = 0;
};

}  // namespace tapeline::views
