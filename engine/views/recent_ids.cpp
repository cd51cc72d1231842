#include "engine/views/recent_ids.hpp"

#include <algorithm>

namespace tapeline::views {
namespace {

std::size_t hash_of(std::uint64_t id) {
  static_assert(RecentIds::capacity == 1 << 12);
  return id * 0x9E37'79B9'7F4A'7C15 >> (64 - 12);
}

}  // namespace

bool RecentIds::contains(std::uint64_t id) {
  constexpr std::size_t worth_linking = 128;
  if (ids_.size() < worth_linking) return std::ranges::find(ids_, id) != ids_.end();

  links_.resize(capacity);
  for (linked_count_ = std::max(linked_count_, count_ - ids_.size()); linked_count_ < count_;
       ++linked_count_) {
    const auto index = static_cast<std::uint16_t>(linked_count_ % capacity);
    std::uint16_t& newest = links_[hash_of(ids_[index])].newest_with_hash;
    links_[index].older = newest;
    newest = index;
  }

  const std::size_t hash = hash_of(id);
  const auto age_of = [&](std::size_t index) { return (count_ - 1 - index) % capacity; };
  for (std::size_t index = links_[hash].newest_with_hash; hash_of(ids_[index]) == hash;) {
    if (ids_[index] == id) return true;
    const std::size_t older = links_[index].older;
    if (age_of(older) <= age_of(index)) break;
    index = older;
  }
  return false;
}

}  // namespace tapeline::views
