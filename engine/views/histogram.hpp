// Exact counts by bucket, in pages that exist only where there are values.
//
// A count has two parts. `fresh` holds today's trades and is narrow, because it is all that a usual trade
// touches; keeping those pages together keeps them within reach of the TLB. `settled` holds the rest.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "engine/views/bucket.hpp"
#include "engine/views/pool.hpp"

namespace tapeline::views {

inline constexpr Bucket page_buckets = 64;
using FreshPage = std::array<std::uint16_t, page_buckets>;
using SettledPage = std::array<std::uint32_t, page_buckets>;

struct PagePool {
  Pool<FreshPage> fresh;
  Pool<SettledPage> settled;
};

class Histogram {
 public:
  static constexpr std::uint64_t fresh_range = 1 << 16;

  // The fresh counts, as they were.
  struct FreshCopy {
    // Calls visit(bucket, count) in rising order.
    template <class Visit>
    void for_each(Visit visit) const {
      for (std::size_t page = 0; page < pages.size(); ++page) {
        for_each_cell(pages[page],
                      [&](Bucket cell) { visit(first_buckets[page] + cell, pages[page][cell]); });
      }
    }

    void clear() {
      first_buckets.clear();
      pages.clear();
    }

    std::vector<Bucket> first_buckets;
    std::vector<FreshPage> pages;
  };

  // A bucket, and how many values lie above it.
  struct Rank {
    Bucket bucket;
    std::uint64_t above;
  };

  explicit Histogram(PagePool& pool) : pool_(&pool) {}

  PagePool& pool() const { return *pool_; }

  // Null if the bucket has no page yet. It is good until release_empty_pages().
  std::uint16_t* find_fresh(Bucket bucket) const {
    FreshPage* page = find_page(bucket);
    return page != nullptr ? page->data() + bucket % page_buckets : nullptr;
  }

  // Returns false if the counter wrapped. The caller then adds `fresh_range` to the settled part.
  [[nodiscard]] bool add_fresh(Bucket bucket) {
    const std::uint32_t page = page_for(bucket);
    return ++(*fresh_[page])[bucket % page_buckets] != 0;
  }

  // Returns what the counter cannot hold, for the caller to add to the settled part.
  [[nodiscard]] std::uint64_t add_fresh(Bucket bucket, std::uint64_t count) {
    const std::uint32_t page = page_for(bucket);
    std::uint16_t& counter = (*fresh_[page])[bucket % page_buckets];
    const std::uint64_t sum = counter + count;
    counter = static_cast<std::uint16_t>(sum);
    return sum - counter;
  }

  void add_settled(Bucket bucket, std::int64_t change) {
    const std::uint32_t page = page_for(bucket);
    std::uint32_t& count = (*settled_[page])[bucket % page_buckets];
    const std::int64_t sum = count + change;
    count = static_cast<std::uint32_t>(sum);
    if (sum != count) [[unlikely]]
      carry(bucket, sum - count);
  }

  // Moves the fresh counts into the settled part, calling visit(bucket, count) in rising order.
  template <class Visit>
  void settle(Visit visit) {
    for (std::uint32_t page = 0; page < fresh_.size(); ++page) {
      prefetch_page(page + 4);
      if (fresh_[page] == nullptr) continue;
      FreshPage& counts = *fresh_[page];
      for_each_cell(counts, [&](Bucket cell) {
        const std::uint16_t count = std::exchange(counts[cell], 0);
        add_settled(first_bucket_of(page) + cell, count);
        visit(first_bucket_of(page) + cell, count);
      });
    }
  }

  void release_empty_pages();

  // Appends to the copy.
  void copy_fresh(FreshCopy& copy) const;

  std::uint64_t count(Bucket bucket) const;

  // The nearest bucket that holds a value, or no_bucket.
  Bucket next_above(Bucket bucket) const;
  Bucket next_below(Bucket bucket) const;

  // Where the n-th largest value is, counting from 1. There must be that many.
  Rank find_largest(std::uint64_t nth) const;

 private:
  // Pages are numbered from first_page_.
  std::uint32_t page_of(Bucket bucket) const { return bucket / page_buckets - first_page_; }
  Bucket first_bucket_of(std::size_t page) const {
    return static_cast<Bucket>(first_page_ + page) * page_buckets;
  }

  FreshPage* find_page(Bucket bucket) const {
    return page_of(bucket) < fresh_.size() ? fresh_[page_of(bucket)] : nullptr;
  }

  std::uint32_t page_for(Bucket bucket) {
    if (find_page(bucket) == nullptr) [[unlikely]]
      add_page(bucket);
    return page_of(bucket);
  }

  static std::uint64_t non_zero_mask(const FreshPage& counts);

  // Those that are not zero.
  template <class Visit>
  static void for_each_cell(const FreshPage& counts, Visit visit) {
    for (std::uint64_t mask = non_zero_mask(counts); mask != 0; mask &= mask - 1)
      visit(static_cast<Bucket>(std::countr_zero(mask)));
  }

  void add_page(Bucket bucket);
  void prefetch_page(std::uint32_t page) const;
  void carry(Bucket bucket, std::int64_t amount);
  std::uint64_t count_on_page(Bucket bucket) const;
  std::uint64_t page_total(std::uint32_t page) const;

  std::uint32_t first_page_ = 0;
  std::vector<FreshPage*> fresh_;  // null where there is nothing, as in settled_
  std::vector<SettledPage*> settled_;
  PagePool* pool_;
  // What a settled count cannot hold. It takes four billion trades of one size to need it.
  std::unique_ptr<std::map<Bucket, std::int64_t>> carries_;
};

}  // namespace tapeline::views
