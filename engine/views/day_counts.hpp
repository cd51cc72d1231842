// What one day added to a histogram, kept so that it can be taken out again.
//
// It is a list of (step from the previous bucket, count), each a variable-length integer: usually two
// bytes a bucket. A count of 0 stands for a whole page that starts at the bucket. It is followed by the
// number of hexadecimal digits in the page's counts, and by 32 bytes for each digit, the lowest first, of
// which byte i holds that digit of cells i and i + 32.
//
// Buckets may come in any order and repeat; the list is tidied when it has doubled.
// Copies share their bytes, which are never overwritten while they do. Only one of them may be changed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "engine/views/count_page.hpp"
#include "ipc/archive.hpp"

namespace tapeline::views {

class DayCounts {
 public:
  void add(Bucket bucket, std::uint64_t count) {
    make_room(longest_entry);
    put_entry(bucket, count);
  }

  // A list that has no memory yet takes it in one piece, which wastes less than growing does.
  void expect_as_much_as(const DayCounts& other) {
    if (capacity_ == 0) reallocate(other.size_ + other.size_ / 32 + 2 * longest_entry);
  }

  // In whichever form is shorter.
  void add_page(Bucket first, const CountPage& counts);

  // Calls visit_one(bucket, count) or visit_page(first, counts) for each entry.
  template <class VisitOne, class VisitPage>
  void for_each(VisitOne visit_one, VisitPage visit_page) const {
    Bucket bucket = 0;
    for (const std::uint8_t *next = bytes_.get(), *end = next + size_; next != end;) {
      bucket += static_cast<Bucket>(unzigzag(get(next)));
      if (const std::uint64_t count = get(next); count != 0) {
        visit_one(bucket, count);
      } else {
        visit_page(bucket, get_page(next));
      }
    }
  }

  // Calls visit(bucket, count) for each count, in a page or not.
  template <class Visit>
  void for_each(Visit visit) const {
    for_each(visit, [&](Bucket first, const CountPage& counts) { for_each_count(first, counts, visit); });
  }

  std::string_view bytes() const { return {reinterpret_cast<const char*>(bytes_.get()), size_}; }

  // Becomes the list that bytes() once gave. Returns the sum of the counts. Throws Malformed, also if that
  // sum is over `most`.
  std::uint64_t read(std::string_view list, std::uint64_t most);

  // Merges repeated buckets, if there may be many.
  void tidy();

  // Keeps the memory for another day, unless it is shared.
  void clear();

 private:
  static constexpr std::size_t longest_entry = 4 + 10;
  static constexpr std::size_t digit_bytes = page_buckets / 2;

  // The list grows by a quarter, not double: these lists are most of the engine's memory.
  void make_room(std::size_t bytes) {
    if (capacity_ - size_ < bytes) reallocate(size_ + size_ / 4 + bytes + 3 * longest_entry);
  }
  void reallocate(std::size_t capacity);

  void put_entry(Bucket bucket, std::uint64_t count) {
    std::uint8_t* const start = bytes_.get() + size_;
    size_ += put(put(start, zigzag(std::int64_t{bucket} - last_bucket_)), count) - start;
    last_bucket_ = bucket;
  }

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

  static CountPage get_page(const std::uint8_t*& next);

  std::shared_ptr<std::uint8_t[]> bytes_;  // NOLINT(modernize-avoid-c-arrays): its size is not fixed
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  std::size_t tidy_size_ = 0;
  Bucket last_bucket_ = 0;
};

}  // namespace tapeline::views
