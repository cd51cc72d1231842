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
  points_[slot] = point;
  sum_again(rank - 1, rank);
}

void LastValues::add_late(Point point) {
  if (is_full() && point.time_ns < points_[next_].time_ns) return;
  const std::uint32_t rank = count_up_to(point.time_ns) - (is_full() ? 1 : 0);
  push(point.time_ns, point.value, point.weight);
  // The newer values move up by one, in two runs if they pass the ring's end.
  const auto at = [&](std::uint32_t slot) { return points_.begin() + slot; };
  const std::uint32_t place = slot_of(rank);
  std::uint32_t newest = slot_of(count() - 1);
  if (newest < place) {
    std::copy_backward(at(0), at(newest), at(newest + 1));
    points_.front() = points_.back();
    newest = capacity_ - 1;
  }
  std::copy_backward(at(place), at(newest), at(newest + 1));
  points_[place] = point;
  sum_again(rank, count());
}

std::optional<double> LastValues::mean() {
  Sums& known = sums();
  const std::uint32_t chunk = next_ / chunk_size;
  const std::uint32_t chunks = (capacity_ + chunk_size - 1) / chunk_size;
  WeightedSum total = known.other_chunks.total(
      added_ - next_, chunk, is_full() ? chunk + 1 : chunks, chunks,
      [&](WeightedSum& sum, std::uint32_t other) { sum.add(known.by_chunk[other]); });

  const std::uint32_t first = chunk * chunk_size;
  const std::uint32_t written = next_ - first;
  const std::uint32_t size = std::min(chunk_size, capacity_ - first);
  total.add(known.open_chunk.total(added_ - written, written, is_full() ? written : size, size,
                                   [&](WeightedSum& sum, std::uint32_t index) {
                                     sum.add(points_[first + index].value, points_[first + index].weight);
                                   }));
  return total.mean();
}

LastValues::Sums& LastValues::sums() {
  if (!sums_) sums_ = std::make_unique<Sums>();
  return *sums_;
}

void LastValues::sum_chunk(std::uint32_t chunk) {
  WeightedSum sum;
  for (std::uint32_t slot = chunk * chunk_size; slot < std::min((chunk + 1) * chunk_size, capacity_);
       ++slot) {
    sum.add(points_[slot].value, points_[slot].weight);
  }
  auto& by_chunk = sums().by_chunk;
  if (chunk == by_chunk.size()) by_chunk.emplace_back();
  by_chunk[chunk] = sum;
}

void LastValues::sum_again(std::uint32_t begin, std::uint32_t end) {
  if (!sums_) return;
  const std::uint32_t open_chunk = next_ / chunk_size;
  for (std::uint32_t rank = begin; rank < end;) {
    const std::uint32_t slot = slot_of(rank);
    const std::uint32_t chunk = slot / chunk_size;
    const std::uint32_t run = std::min({end - rank, chunk_size - slot % chunk_size, capacity_ - slot});
    if (chunk == open_chunk) {
      for (const std::uint32_t edge : {slot, slot + run - 1})
        sums_->open_chunk.forget(edge % chunk_size, next_ % chunk_size);
    } else {
      sum_chunk(chunk);
      sums_->other_chunks.forget(chunk, open_chunk);
    }
    rank += run;
  }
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

}  // namespace tapeline::views
