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
  sums_.resize(points_.capacity());
  if (const std::uint64_t lap = added_ / capacity_; lap != summed_lap_) {
    summed_lap_ = lap;
    prefix_end_ = 0;
    suffix_begin_ = capacity_;
  }
  const auto extend = [&](WeightedSum sum, std::uint32_t slot) {
    sum.add(points_[slot].value, points_[slot].weight);
    return sums_[slot] = sum;
  };

  WeightedSum total;
  if (is_full()) {
    WeightedSum suffix = suffix_begin_ < capacity_ ? sums_[suffix_begin_] : WeightedSum{};
    while (suffix_begin_ > next_) suffix = extend(suffix, --suffix_begin_);
    total = sums_[suffix_begin_ = next_];
  }
  WeightedSum prefix = prefix_end_ > 0 ? sums_[prefix_end_ - 1] : WeightedSum{};
  while (prefix_end_ < next_) prefix = extend(prefix, prefix_end_++);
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
  if (slot < next_) {
    prefix_end_ = std::min(prefix_end_, slot);
  } else {
    suffix_begin_ = std::max(suffix_begin_, slot + 1);
  }
}

}  // namespace tapeline::views
