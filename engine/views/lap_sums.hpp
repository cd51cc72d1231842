// Sums over a ring that is overwritten from its first item to its last, lap after lap.
//
// Items before the write position get prefix sums, and those of the last lap get suffix sums. A total is
// one of each, so nothing is ever subtracted and an item that has left leaves no residue. Sums are made
// only when asked for, but always in the same order, so the answer does not depend on when that is.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "engine/views/weighted_sum.hpp"

namespace tapeline::views {

class LapSums {
 public:
  // Of the items [0, before) and [from, end), where add(sum, index) adds one. Within a lap, `before` and
  // `from` never fall. A new lap has a new number.
  template <class Add>
  WeightedSum total(std::uint64_t lap, std::uint32_t before, std::uint32_t from, std::uint32_t end, Add add) {
    if (lap != lap_) {
      lap_ = lap;
      prefix_end_ = 0;
      suffix_begin_ = end;
    }
    if (const std::uint32_t needed = from < end ? end : before; sums_.size() < needed) sums_.resize(needed);

    WeightedSum suffix = suffix_begin_ < end && suffix_begin_ > from ? sums_[suffix_begin_] : WeightedSum{};
    for (; suffix_begin_ > from; sums_[suffix_begin_] = suffix) add(suffix, --suffix_begin_);
    WeightedSum prefix = prefix_end_ > 0 ? sums_[prefix_end_ - 1] : WeightedSum{};
    for (; prefix_end_ < before; sums_[prefix_end_++] = prefix) add(prefix, prefix_end_);

    if (from < end) prefix.add(sums_[from]);
    return prefix;
  }

  // An item has changed, other than at the write position.
  void forget(std::uint32_t index, std::uint32_t write_position) {
    if (index < write_position) {
      prefix_end_ = std::min(prefix_end_, index);
    } else {
      suffix_begin_ = std::max(suffix_begin_, index + 1);
    }
  }

 private:
  std::vector<WeightedSum> sums_;
  std::uint64_t lap_ = UINT64_MAX;
  std::uint32_t prefix_end_ = 0;
  std::uint32_t suffix_begin_ = 0;
};

}  // namespace tapeline::views
