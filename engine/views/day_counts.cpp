#include "engine/views/day_counts.hpp"

#include <algorithm>
#include <utility>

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

// By a quarter, not double: these lists are most of the engine's memory.
void DayCounts::grow() {
  const std::size_t size = bytes_.size() + bytes_.size() / 4 + 4 * longest_entry;
  bytes_.reserve(size);
  bytes_.resize(size);
}

}  // namespace tapeline::views
