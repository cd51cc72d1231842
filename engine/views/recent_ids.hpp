// The last 4,096 trade ids of one feed and asset.
//
// Ids nearly always rise, and one above all others needs no look-up. Only when an id falls are the ids
// since the last look-up put into hash chains. Chains are never cleaned: they run from newer to older
// entries, so a link that does not get older leads to an overwritten entry and ends the search.
#pragma once

#include <cstdint>
#include <vector>

namespace tapeline::views {

class RecentIds {
 public:
  static constexpr std::size_t capacity = 4096;

  // Returns false, and changes nothing, if the id is there already.
  bool insert(std::uint64_t id) {
    if (id > highest_) [[likely]] {
      highest_ = id;
    } else if (contains(id)) {
      return false;
    }
    if (count_ < capacity) {
      ids_.push_back(id);
    } else {
      ids_[count_ % capacity] = id;
    }
    ++count_;
    return true;
  }

  // Oldest first.
  void append_to(std::vector<std::uint64_t>& ids) const {
    const auto oldest = ids_.begin() + static_cast<std::ptrdiff_t>(count_ % capacity);
    ids.insert(ids.end(), oldest, ids_.end());
    ids.insert(ids.end(), ids_.begin(), oldest);
  }

 private:
  struct Links {
    std::uint16_t newest_with_hash;  // for the hash that equals this index
    std::uint16_t older;             // for the id at this index
  };

  bool contains(std::uint64_t id);

  std::uint64_t highest_ = 0;
  std::uint64_t count_ = 0;
  std::vector<std::uint64_t> ids_;
  std::uint64_t linked_count_ = 0;
  std::vector<Links> links_;
};

}  // namespace tapeline::views
