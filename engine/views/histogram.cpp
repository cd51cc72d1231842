#include "engine/views/histogram.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tapeline::views {

std::uint64_t HistogramPage::fresh_mask() const {
  std::array<std::uint8_t, size> is_set{};
  for (Bucket cell = 0; cell < size; ++cell) is_set[cell] = fresh[cell] != 0 ? 1 : 0;
  // Whether a cell is empty cannot be predicted, so bits are gathered by multiplying, eight at a time.
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t mask = 0;
  for (Bucket cell = 0; cell < size; cell += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &is_set[cell], sizeof eight);
    mask |= (eight * 0x0102'0408'1020'4080 >> 56) << cell;
  }
  return mask;
}

HistogramPage* PagePool::take() {
  if (spare_.empty()) return &pages_.emplace_back();
  HistogramPage* page = spare_.back();
  spare_.pop_back();
  return page;
}

void Histogram::release_empty_pages() {
  for (std::uint32_t index = 0; index < pages_.size(); ++index) {
    HistogramPage*& page = pages_[index];
    if (page != nullptr && is_empty(*page, (first_page_ + index) * HistogramPage::size)) {
      pool_->give_back(std::exchange(page, nullptr));
    }
  }
  while (!pages_.empty() && pages_.back() == nullptr) pages_.pop_back();
  const auto first = std::ranges::find_if(pages_, [](const HistogramPage* page) { return page != nullptr; });
  first_page_ += static_cast<std::uint32_t>(first - pages_.begin());
  pages_.erase(pages_.begin(), first);
}

std::uint64_t Histogram::count(Bucket bucket) const {
  const HistogramPage* page = find_page(bucket);
  return page != nullptr ? count_in(*page, bucket) : 0;
}

Bucket Histogram::next_above(Bucket bucket) const {
  const auto end = static_cast<Bucket>(first_page_ + pages_.size()) * HistogramPage::size;
  for (Bucket next = std::max(bucket + 1, first_page_ * HistogramPage::size); next < end; ++next) {
    const HistogramPage* page = find_page(next);
    if (page == nullptr) {
      next |= HistogramPage::size - 1;
    } else if (count_in(*page, next) != 0) {
      return next;
    }
  }
  return no_bucket;
}

Bucket Histogram::next_below(Bucket bucket) const {
  const auto end = static_cast<Bucket>(first_page_ + pages_.size()) * HistogramPage::size;
  for (Bucket next = std::min(bucket, end); next-- > first_page_ * HistogramPage::size;) {
    const HistogramPage* page = find_page(next);
    if (page == nullptr) {
      next &= ~(HistogramPage::size - 1);
    } else if (count_in(*page, next) != 0) {
      return next;
    }
  }
  return no_bucket;
}

HistogramPage& Histogram::add_page(Bucket bucket) {
  const std::uint32_t number = bucket / HistogramPage::size;
  if (pages_.empty()) first_page_ = number;
  if (number < first_page_) {
    pages_.insert(pages_.begin(), first_page_ - number, nullptr);
    first_page_ = number;
  }
  if (number - first_page_ >= pages_.size()) pages_.resize(number - first_page_ + 1);
  return *(pages_[number - first_page_] = pool_->take());
}

void Histogram::prefetch_page(std::uint32_t index) const {
  if (index >= pages_.size() || pages_[index] == nullptr) return;
  for (std::size_t offset = 0; offset < sizeof(HistogramPage); offset += cache_line_bytes) {
    prefetch(reinterpret_cast<const char*>(pages_[index]) + offset);
  }
}

void Histogram::carry(Bucket bucket, std::int64_t amount) {
  if (!carries_) carries_ = std::make_unique<std::map<Bucket, std::int64_t>>();
  if (((*carries_)[bucket] += amount) == 0) carries_->erase(bucket);
}

bool Histogram::is_empty(const HistogramPage& page, Bucket first) const {
  for (Bucket cell = 0; cell < HistogramPage::size; ++cell) {
    if (count_in(page, first + cell) != 0) return false;
  }
  return true;
}

std::uint64_t Histogram::count_in(const HistogramPage& page, Bucket bucket) const {
  const Bucket cell = bucket % HistogramPage::size;
  std::uint64_t total = std::uint64_t{page.fresh[cell]} + page.settled[cell];
  if (carries_) [[unlikely]] {
    if (const auto carried = carries_->find(bucket); carried != carries_->end()) total += carried->second;
  }
  return total;
}

}  // namespace tapeline::views
