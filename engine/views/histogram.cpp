#include "engine/views/histogram.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace tapeline::views {

std::uint64_t Histogram::non_zero_mask(const FreshPage& counts) {
  std::array<std::uint8_t, page_buckets> is_set{};
  for (Bucket cell = 0; cell < page_buckets; ++cell) is_set[cell] = counts[cell] != 0 ? 1 : 0;
  // Whether a cell is empty cannot be predicted, so bits are gathered by multiplying, eight at a time.
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t mask = 0;
  for (Bucket cell = 0; cell < page_buckets; cell += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &is_set[cell], sizeof eight);
    mask |= (eight * 0x0102'0408'1020'4080 >> 56) << cell;
  }
  return mask;
}

void Histogram::release_empty_pages() {
  for (std::uint32_t page = 0; page < fresh_.size(); ++page) {
    if (fresh_[page] == nullptr) continue;
    Bucket bucket = first_bucket_of(page);
    while (bucket < first_bucket_of(page + 1) && count_on_page(bucket) == 0) ++bucket;
    if (bucket < first_bucket_of(page + 1)) continue;
    pool_->fresh.give_back(std::exchange(fresh_[page], nullptr));
    pool_->settled.give_back(std::exchange(settled_[page], nullptr));
  }
  while (!fresh_.empty() && fresh_.back() == nullptr) fresh_.pop_back();
  settled_.resize(fresh_.size());
  const auto unused =
      std::ranges::find_if(fresh_, [](const FreshPage* page) { return page != nullptr; }) - fresh_.begin();
  fresh_.erase(fresh_.begin(), fresh_.begin() + unused);
  settled_.erase(settled_.begin(), settled_.begin() + unused);
  first_page_ += static_cast<std::uint32_t>(unused);
}

void Histogram::copy_fresh(FreshCopy& copy) const {
  constexpr std::uint32_t ahead = 8;
  for (std::uint32_t page = 0; page < fresh_.size(); ++page) {
    if (page + ahead < fresh_.size() && fresh_[page + ahead] != nullptr)
      prefetch_whole(*fresh_[page + ahead]);
    if (fresh_[page] == nullptr) continue;
    copy.first_buckets.push_back(first_bucket_of(page));
    copy.pages.push_back(*fresh_[page]);
  }
}

std::uint64_t Histogram::count(Bucket bucket) const {
  return find_page(bucket) != nullptr ? count_on_page(bucket) : 0;
}

Bucket Histogram::next_above(Bucket bucket) const {
  for (Bucket next = std::max(bucket + 1, first_bucket_of(0)); next < first_bucket_of(fresh_.size());
       ++next) {
    if (fresh_[page_of(next)] == nullptr) {
      next |= page_buckets - 1;
    } else if (count_on_page(next) != 0) {
      return next;
    }
  }
  return no_bucket;
}

Bucket Histogram::next_below(Bucket bucket) const {
  for (Bucket next = std::min(bucket, first_bucket_of(fresh_.size())); next-- > first_bucket_of(0);) {
    if (fresh_[page_of(next)] == nullptr) {
      next &= ~(page_buckets - 1);
    } else if (count_on_page(next) != 0) {
      return next;
    }
  }
  return no_bucket;
}

Histogram::Rank Histogram::find_largest(std::uint64_t nth) const {
  std::uint64_t above = 0;
  auto page = static_cast<std::uint32_t>(fresh_.size() - 1);
  for (;; --page) {
    prefetch_page(page - 4);
    const std::uint64_t total = page_total(page);
    if (above + total >= nth) break;
    above += total;
  }
  for (Bucket bucket = first_bucket_of(page + 1) - 1;; --bucket) {
    const std::uint64_t count = count_on_page(bucket);
    if (above + count >= nth) return {bucket, above};
    above += count;
  }
}

void Histogram::add_page(Bucket bucket) {
  const std::uint32_t number = bucket / page_buckets;
  if (fresh_.empty()) first_page_ = number;
  if (number < first_page_) {
    fresh_.insert(fresh_.begin(), first_page_ - number, nullptr);
    settled_.insert(settled_.begin(), first_page_ - number, nullptr);
    first_page_ = number;
  }
  fresh_.resize(std::max<std::size_t>(fresh_.size(), page_of(bucket) + 1));
  settled_.resize(fresh_.size());
  fresh_[page_of(bucket)] = pool_->fresh.take();
  settled_[page_of(bucket)] = pool_->settled.take();
}

void Histogram::prefetch_page(std::uint32_t page) const {
  if (page >= fresh_.size() || fresh_[page] == nullptr) return;
  prefetch_whole(*fresh_[page]);
  prefetch_whole(*settled_[page]);
}

void Histogram::carry(Bucket bucket, std::int64_t amount) {
  if (!carries_) carries_ = std::make_unique<std::map<Bucket, std::int64_t>>();
  if (((*carries_)[bucket] += amount) == 0) carries_->erase(bucket);
}

std::uint64_t Histogram::count_on_page(Bucket bucket) const {
  const std::uint32_t page = page_of(bucket);
  std::uint64_t total =
      std::uint64_t{(*fresh_[page])[bucket % page_buckets]} + (*settled_[page])[bucket % page_buckets];
  if (carries_) [[unlikely]] {
    if (const auto carried = carries_->find(bucket); carried != carries_->end()) total += carried->second;
  }
  return total;
}

std::uint64_t Histogram::page_total(std::uint32_t page) const {
  if (fresh_[page] == nullptr) return 0;
  std::uint64_t total = std::accumulate(settled_[page]->begin(), settled_[page]->end(), std::uint64_t{0}) +
                        std::accumulate(fresh_[page]->begin(), fresh_[page]->end(), std::uint32_t{0});
  if (carries_) [[unlikely]] {
    std::for_each(carries_->lower_bound(first_bucket_of(page)),
                  carries_->lower_bound(first_bucket_of(page + 1)),
                  [&](const auto& carried) { total += carried.second; });
  }
  return total;
}

}  // namespace tapeline::views
