// Exact counts by bucket, in pages that exist only where there are values.
//
// A count has two parts. `fresh` holds today's trades and is all that a usual trade touches; keeping those
// pages together keeps them within reach of the TLB. `settled` holds the rest.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/views/count_page.hpp"
#include "engine/views/pool.hpp"

namespace tapeline::views {

struct PagePool {
  Pool<CountPage> fresh;
  Pool<CountPage> settled;
};

class Histogram {
 public:
  static constexpr std::uint64_t fresh_range = 1 << 16;

  // The fresh counts, as they were.
  struct FreshCopy {
    // Calls visit(first, counts) in rising order.
    template <class Visit>
    void for_each(Visit visit) const {
      for (std::size_t page = 0; page < pages.size(); ++page) visit(first_buckets[page], pages[page]);
    }

    void clear() {
      first_buckets.clear();
      pages.clear();
    }

    std::vector<Bucket> first_buckets;
    std::vector<CountPage> pages;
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
    CountPage* page = find_page(bucket);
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
    Settled& page = settled_[page_for(bucket)];
    page.total += change;
    std::uint16_t& count = (*page.counts)[bucket % page_buckets];
    if (const std::int64_t sum = count + change; sum >= 0 && sum <= UINT16_MAX) [[likely]] {
      count = static_cast<std::uint16_t>(sum);
    } else {
      page.widen()[bucket % page_buckets] += change;
    }
  }

  enum class Sign : std::int8_t { minus = -1, plus = 1 };
  void add_settled(Bucket first, const CountPage& counts, Sign sign);

  void prefetch_place_of(Bucket bucket) const { prefetch_at(fresh_.data(), page_of(bucket) * sizeof(void*)); }

  // Moves the fresh counts into the settled part, calling visit(first, counts) in rising order.
  void settle(absl::FunctionRef<void(Bucket, const CountPage&)> visit);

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
  // A count is the sum of its cells in both arrays. Few pages are busy enough to need the second.
  struct Settled {
    using Wide = std::array<std::int64_t, page_buckets>;

    Wide& widen();

    CountPage* counts = nullptr;
    std::unique_ptr<Wide> wide;
    std::uint64_t total = 0;
  };

  // Pages are numbered from first_page_.
  std::uint32_t page_of(Bucket bucket) const { return bucket / page_buckets - first_page_; }
  Bucket first_bucket_of(std::size_t page) const {
    return static_cast<Bucket>(first_page_ + page) * page_buckets;
  }

  CountPage* find_page(Bucket bucket) const {
    return page_of(bucket) < fresh_.size() ? fresh_[page_of(bucket)] : nullptr;
  }

  std::uint32_t page_for(Bucket bucket) {
    if (find_page(bucket) == nullptr) [[unlikely]]
      add_page(bucket);
    return page_of(bucket);
  }

  void add_page(Bucket bucket);
  bool has_fresh(std::uint32_t page) const;
  void prefetch_fresh(std::uint32_t page) const;
  std::uint64_t count_on_page(Bucket bucket) const;
  std::uint64_t page_total(std::uint32_t page) const;

  std::uint32_t first_page_ = 0;
  std::vector<CountPage*> fresh_;  // null where there is nothing, as in settled_
  std::vector<Settled> settled_;
  PagePool* pool_;
};

}  // namespace tapeline::views
