// Exact counts by bucket, in pages that exist only where there are values.
//
// A count has two parts. `fresh` holds today's trades and is narrow, because it is all that a usual trade
// touches. `settled` holds the rest of the window.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "engine/views/bucket.hpp"
#include "ipc/cache.hpp"

namespace tapeline::views {

struct alignas(cache_line_bytes) HistogramPage {
  static constexpr Bucket size = 64;

  std::array<std::uint16_t, size> fresh{};
  std::array<std::uint32_t, size> settled{};

  // One bit for each bucket.
  std::uint64_t fresh_mask() const;
};

// Pages that expiry empties are used again, so a steady market allocates none.
class PagePool {
 public:
  HistogramPage* take();
  void give_back(HistogramPage* empty) { spare_.push_back(empty); }

 private:
  std::deque<HistogramPage> pages_;
  std::vector<HistogramPage*> spare_;
};

class Histogram {
 public:
  static constexpr std::uint64_t fresh_range = 1 << 16;

  explicit Histogram(PagePool& pool) : pool_(&pool) {}

  void prefetch_fresh(Bucket bucket) const {
    if (const HistogramPage* page = find_page(bucket)) prefetch(&page->fresh[bucket % HistogramPage::size]);
  }

  // Returns false if the counter wrapped. The caller then adds `fresh_range` to the settled part.
  [[nodiscard]] bool add_fresh(Bucket bucket) {
    return ++page_for(bucket).fresh[bucket % HistogramPage::size] != 0;
  }

  void add_settled(Bucket bucket, std::int64_t change) {
    std::uint32_t& count = page_for(bucket).settled[bucket % HistogramPage::size];
    const std::int64_t sum = count + change;
    count = static_cast<std::uint32_t>(sum);
    if (sum != count) [[unlikely]]
      carry(bucket, sum - count);
  }

  // Moves the fresh counts into the settled part, calling visit(bucket, count) in rising order.
  template <class Visit>
  void settle(Visit visit) {
    for (std::uint32_t index = 0; index < pages_.size(); ++index) {
      HistogramPage* page = pages_[index];
      if (page == nullptr) continue;
      prefetch_page(index + 2);
      for (std::uint64_t mask = page->fresh_mask(); mask != 0; mask &= mask - 1) {
        const auto cell = static_cast<Bucket>(std::countr_zero(mask));
        const Bucket bucket = (first_page_ + index) * HistogramPage::size + cell;
        add_settled(bucket, page->fresh[cell]);
        visit(bucket, page->fresh[cell]);
      }
      page->fresh = {};
    }
  }

  void release_empty_pages();

  std::uint64_t count(Bucket bucket) const;

  // The nearest bucket that holds a value, or no_bucket.
  Bucket next_above(Bucket bucket) const;
  Bucket next_below(Bucket bucket) const;

 private:
  HistogramPage* find_page(Bucket bucket) const {
    const std::uint32_t index = bucket / HistogramPage::size - first_page_;
    return index < pages_.size() ? pages_[index] : nullptr;
  }

  HistogramPage& page_for(Bucket bucket) {
    HistogramPage* page = find_page(bucket);
    return page != nullptr ? *page : add_page(bucket);
  }

  HistogramPage& add_page(Bucket bucket);
  void prefetch_page(std::uint32_t index) const;
  void carry(Bucket bucket, std::int64_t amount);
  bool is_empty(const HistogramPage& page, Bucket first) const;
  std::uint64_t count_in(const HistogramPage& page, Bucket bucket) const;

  std::vector<HistogramPage*> pages_;  // from first_page_ on; null where there is nothing
  std::uint32_t first_page_ = 0;
  PagePool* pool_;
  // What a settled count cannot hold. It takes four billion trades of one size to need it.
  std::unique_ptr<std::map<Bucket, std::int64_t>> carries_;
};

}  // namespace tapeline::views
