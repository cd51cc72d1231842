#include "engine/views/histogram.hpp"

#include <algorithm>

namespace tapeline::views {
namespace {

constexpr std::uint32_t pages_ahead = 4;  // of prefetching

}  // namespace

Histogram::Settled::Wide& Histogram::Settled::widen() {
  if (!wide) wide = std::make_unique<Wide>();
  return *wide;
}

void Histogram::add_settled(Bucket first, const CountPage& counts, Sign sign) {
  Settled& page = settled_[page_for(first)];
  const auto add_to = [&]<class Count>(std::array<Count, page_buckets>& sums) {
    const auto factor = static_cast<Count>(sign);
    for (Bucket cell = 0; cell < page_buckets; ++cell)
      sums[cell] = static_cast<Count>(sums[cell] + std::int64_t{factor} * counts[cell]);
  };
  const bool may_wrap =
      page.wide || (sign == Sign::plus && bits_in(*page.counts) + bits_in(counts) > UINT16_MAX);
  may_wrap ? add_to(page.widen()) : add_to(*page.counts);
  page.total += static_cast<std::int64_t>(sign) * total_of(counts);
}

void Histogram::settle(absl::FunctionRef<void(Bucket, const CountPage&)> visit) {
  for (std::uint32_t page = 0; page < fresh_.size(); ++page) {
    prefetch_fresh(page + 2 * pages_ahead);
    if (has_fresh(page + pages_ahead)) prefetch_whole(*settled_[page + pages_ahead].counts);
    if (!has_fresh(page)) continue;
    visit(first_bucket_of(page), *fresh_[page]);
    add_settled(first_bucket_of(page), *fresh_[page], Sign::plus);
    clear(*fresh_[page]);
  }
}

void Histogram::release_empty_pages() {
  for (std::uint32_t page = 0; page < fresh_.size(); ++page) {
    if (fresh_[page] == nullptr || settled_[page].total != 0 || has_fresh(page)) continue;
    pool_->fresh.give_back(std::exchange(fresh_[page], nullptr));
    clear(*settled_[page].counts);  // the wide part may have cancelled them
    pool_->settled.give_back(std::exchange(settled_[page], {}).counts);
  }
  while (!fresh_.empty() && fresh_.back() == nullptr) fresh_.pop_back();
  settled_.resize(fresh_.size());
  const auto unused =
      std::ranges::find_if(fresh_, [](const CountPage* page) { return page != nullptr; }) - fresh_.begin();
  fresh_.erase(fresh_.begin(), fresh_.begin() + unused);
  settled_.erase(settled_.begin(), settled_.begin() + unused);
  first_page_ += static_cast<std::uint32_t>(unused);
}

void Histogram::copy_fresh(FreshCopy& copy) const {
  for (std::uint32_t page = 0; page < fresh_.size(); ++page) {
    prefetch_fresh(page + 2 * pages_ahead);
    if (!has_fresh(page)) continue;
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
    prefetch_fresh(page - pages_ahead);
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
    settled_.resize(fresh_.size());
    std::rotate(settled_.begin(), settled_.end() - (first_page_ - number), settled_.end());
    first_page_ = number;
  }
  fresh_.resize(std::max<std::size_t>(fresh_.size(), page_of(bucket) + 1));
  settled_.resize(fresh_.size());
  fresh_[page_of(bucket)] = pool_->fresh.take();
  settled_[page_of(bucket)].counts = pool_->settled.take();
}

bool Histogram::has_fresh(std::uint32_t page) const {
  return page < fresh_.size() && fresh_[page] != nullptr && bits_in(*fresh_[page]) != 0;
}

void Histogram::prefetch_fresh(std::uint32_t page) const {
  if (page < fresh_.size() && fresh_[page] != nullptr) prefetch_whole(*fresh_[page]);
}

std::uint64_t Histogram::count_on_page(Bucket bucket) const {
  const Settled& settled = settled_[page_of(bucket)];
  const Bucket cell = bucket % page_buckets;
  return (*fresh_[page_of(bucket)])[cell] + (*settled.counts)[cell] +
         (settled.wide ? (*settled.wide)[cell] : 0);
}

std::uint64_t Histogram::page_total(std::uint32_t page) const {
  return fresh_[page] != nullptr ? settled_[page].total + total_of(*fresh_[page]) : 0;
}

}  // namespace tapeline::views
