// What one day added to a histogram, kept so that it can be taken out again.
//
// It is a list of (step from the previous bucket, count), each a variable-length integer: usually two
// bytes a bucket. Buckets may come in any order and repeat; the list is tidied when it has doubled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/views/bucket.hpp"

namespace tapeline::views {

class DayCounts {
 public:
  void add(Bucket bucket, std::uint64_t count) {
    if (bytes_.size() - size_ < longest_entry) grow();
    const std::int64_t step = std::int64_t{bucket} - last_bucket_;
    std::uint8_t* const start = &bytes_[size_];
    std::uint8_t* const end = put(put(start, static_cast<std::uint64_t>(step * 2 ^ step >> 63)), count);
    size_ += end - start;
    last_bucket_ = bucket;
  }

  // Calls visit(bucket, count) for each entry.
  template <class Visit>
  void for_each(Visit visit) const {
    Bucket bucket = 0;
    for (const std::uint8_t *next = bytes_.data(), *end = next + size_; next != end;) {
      const std::uint64_t step = get(next);
      bucket += static_cast<Bucket>(step >> 1 ^ -(step & 1));
      visit(bucket, get(next));
    }
  }

  // Merges repeated buckets, if there may be many.
  void tidy();

  // Keeps the memory, for another day.
  void clear() { size_ = tidy_size_ = last_bucket_ = 0; }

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

  void grow();

  std::vector<std::uint8_t> bytes_;
  std::size_t size_ = 0;
  std::size_t tidy_size_ = 0;
  Bucket last_bucket_ = 0;
};

}  // namespace tapeline::views
