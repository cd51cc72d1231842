#include "engine/views/last_values.hpp"

#include <algorithm>

namespace tapeline::views {

void LastValues::grow(Point point) {
  if (points_.size() == points_.capacity()) {
    points_.reserve(std::min<std::size_t>(capacity_, std::max<std::size_t>(16, 2 * points_.size())));
  }
  points_.push_back(point);
}

void LastValues::add_or_replace(const Point& point) {
  const std::uint32_t rank = point.time_ns > newest_ns_ ? 0 : count_up_to(point.time_ns);
  if (rank == 0 || points_[slot_of(rank - 1)].time_ns != point.time_ns)
    return add(point.time_ns, point.value, point.weight);
  const std::uint32_t slot = slot_of(rank - 1);
  if (!point.differs_from(points_[slot])) return;
  ++version_;
  overwrite(slot, point);
}

void LastValues::add_late(Point point) {
  if (is_full() && point.time_ns < points_[next_].time_ns) return;
  push(point.time_ns, point.value, point.weight);
  std::uint32_t rank = count() - 1;
  for (; rank > 0 && points_[slot_of(rank - 1)].time_ns > point.time_ns; --rank) {
    overwrite(slot_of(rank), points_[slot_of(rank - 1)]);
  }
  overwrite(slot_of(rank), point);
}

std::optional<double> LastValues::mean() {
  if (!sums_) sums_ = std::make_unique<Sums>();
  Sums& sums = *sums_;
  sums.by_slot.resize(points_.capacity());
  if (const std::uint64_t lap = added_ / capacity_; lap != sums.lap) {
    sums.lap = lap;
    sums.prefix_end = 0;
    sums.suffix_begin = capacity_;
  }
  const auto extend = [&](WeightedSum sum, std::uint32_t slot) {
    sum.add(points_[slot].value, points_[slot].weight);
    return sums.by_slot[slot] = sum;
  };

  WeightedSum total;
  if (is_full()) {
    WeightedSum suffix = sums.suffix_begin < capacity_ ? sums.by_slot[sums.suffix_begin] : WeightedSum{};
    while (sums.suffix_begin > next_) suffix = extend(suffix, --sums.suffix_begin);
    total = sums.by_slot[sums.suffix_begin = next_];
  }
  WeightedSum prefix = sums.prefix_end > 0 ? sums.by_slot[sums.prefix_end - 1] : WeightedSum{};
  while (sums.prefix_end < next_) prefix = extend(prefix, sums.prefix_end++);
  total.add(prefix);
  return total.mean();
}

std::uint32_t LastValues::slot_of(std::uint32_t rank) const {
  const std::uint32_t slot = is_full() ? next_ + rank : rank;
  return slot < capacity_ ? slot : slot - capacity_;
}

std::uint32_t LastValues::count_up_to(std::int64_t time_ns) const {
  const auto count_in = [&](auto begin, auto end) {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(begin, end, time_ns, {}, &Point::time_ns) -
                                      begin);
  };
  const auto write_position = points_.begin() + next_;
  return count_in(points_.begin(), write_position) + count_in(write_position, points_.end());
}

void LastValues::overwrite(std::uint32_t slot, const Point& point) {
  points_[slot] = point;
  if (!sums_) return;
  if (slot < next_) {
    sums_->prefix_end = std::min(sums_->prefix_end, slot);
  } else {
    sums_->suffix_begin = std::max(sums_->suffix_begin, slot + 1);
  }
}

}  // namespace tapeline::views
