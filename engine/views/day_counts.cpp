#include "engine/views/day_counts.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace tapeline::views {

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

const std::uint8_t* DayCounts::copy_in(std::string_view list) {
  clear();
  reallocate(list.size() + 2);
  size_ = list.size();
  std::memcpy(bytes_.get(), list.data(), size_);
  std::memset(bytes_.get() + size_, 0, 2);
  return bytes_.get();
}

}  // namespace tapeline::views
