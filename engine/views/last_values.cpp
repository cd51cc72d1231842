#include "engine/views/last_values.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "engine/views/search_from_end.hpp"

namespace tapeline::views {

void LastValues::grow(Point point) {
  if (open_.size() == open_.capacity()) {
    const std::size_t most = std::min(segment_size, capacity_ - segment_ * segment_size);
    open_.reserve(std::min(most, std::max<std::size_t>(16, 2 * std::size_t{next()})));
  }
  open_.push_back(point);
}

void LastValues::add_or_replace(const Point& point) {
  if (point.time_ns > newest_ns_) return add(point.time_ns, point.value, point.weight);
  restore_order();
  const std::uint32_t rank = count_up_to(point.time_ns, count());
  if (rank == 0 || at(slot_of(rank - 1)).time_ns != point.time_ns)
    return add(point.time_ns, point.value, point.weight);
  const std::uint32_t slot = slot_of(rank - 1);
  if (!point.differs_from(at(slot))) return;
  ++version_;
  own(slot) = point;
  sum_again(rank - 1, rank);
}

void LastValues::add_late(Point point) {
  if (is_full() && point.time_ns < at(next()).time_ns) return;
  if (can_wait(point)) {
    rest().sorted_until = std::min(rest().sorted_until, added_);
    push(point.time_ns, point.value, point.weight);
  } else {
    restore_order();
    push(point.time_ns, point.value, point.weight);
    merge_last(1);
  }
}

// Until the end of the chunk, that is: if it cannot be among the values that leave by then.
bool LastValues::can_wait(const Point& point) const {
  return capacity_ >= 2 * chunk_size && (!is_full() || point.time_ns >= at(slot_of(chunk_size - 1)).time_ns);
}

void LastValues::restore_order() {
  if (rest_ && rest_->sorted_until != UINT64_MAX)
    merge_last(static_cast<std::uint32_t>(added_ - std::exchange(rest_->sorted_until, UINT64_MAX)));
}

void LastValues::merge_last(std::uint32_t unsorted) {
  std::uint32_t sorted = count() - unsorted;
  std::array<Point, chunk_size> last;
  for (std::uint32_t index = 0; index < unsorted; ++index) {
    const Point& point = at(slot_of(sorted + index));
    Point* const end = last.data() + index;
    Point* const place = std::ranges::upper_bound(last.data(), end, point.time_ns, {}, &Point::time_ns);
    std::copy_backward(place, end, end + 1);
    *place = point;
  }
  for (; unsorted > 0; --unsorted) {
    const std::uint32_t rank = count_up_to(last[unsorted - 1].time_ns, sorted);
    move_up(rank, std::exchange(sorted, rank), unsorted);
    own(slot_of(rank + unsorted - 1)) = last[unsorted - 1];
  }
  sum_again(sorted, count());
}

void LastValues::move_up(std::uint32_t begin, std::uint32_t end, std::uint32_t distance) {
  while (end > begin) {
    const std::uint32_t from = slot_of(end - 1);
    const std::uint32_t to = slot_of(end - 1 + distance);
    const std::uint32_t run = std::min({end - begin, from % segment_size + 1, to % segment_size + 1});
    Point* const target_end = &own(to) + 1;
    const Point* const source_end = &at(from) + 1;
    std::copy_backward(source_end - run, source_end, target_end);
    end -= run;
  }
}

std::optional<double> LastValues::mean() {
  restore_order();
  Rest& known = rest();
  const std::uint32_t chunk = next() / chunk_size;
  const std::uint32_t chunks = (capacity_ + chunk_size - 1) / chunk_size;
  WeightedSum total = known.other_chunks.total(
      added_ - next(), chunk, is_full() ? chunk + 1 : chunks, chunks,
      [&](WeightedSum& sum, std::uint32_t other) { sum.add(known.by_chunk[other]); });

  const std::uint32_t first = chunk * chunk_size;
  const std::uint32_t written = next() - first;
  const std::uint32_t size = std::min(chunk_size, capacity_ - first);
  total.add(known.open_chunk.total(added_ - written, written, is_full() ? written : size, size,
                                   [&](WeightedSum& sum, std::uint32_t index) {
                                     const Point& point = open_[first % segment_size + index];
                                     sum.add(point.value, point.weight);
                                   }));
  return total.mean();
}

const LastValues::Point& LastValues::at(std::uint32_t slot) const {
  const std::uint32_t segment = slot / segment_size;
  return (segment == segment_ ? open_ : *rest_->segments[segment])[slot % segment_size];
}

LastValues::Point& LastValues::own(std::uint32_t slot) {
  const std::uint32_t segment = slot / segment_size;
  return (segment == segment_ ? open_ : own_segment(segment))[slot % segment_size];
}

LastValues::Segment& LastValues::own_segment(std::uint32_t segment) {
  auto& segments = rest().segments;
  while (segments.size() <= segment) segments.push_back(std::make_shared<Segment>());
  if (segments[segment].use_count() != 1) segments[segment] = std::make_shared<Segment>(*segments[segment]);
  return *segments[segment];
}

void LastValues::move_to(std::uint32_t slot) {
  if (slot / segment_size != segment_) {
    open_.swap(own_segment(segment_));
    open_.swap(own_segment(slot / segment_size));
  }
  segment_ = static_cast<std::uint16_t>(slot / segment_size);
  index_ = slot % segment_size;
}

LastValues::Rest& LastValues::rest() {
  if (!rest_) rest_ = std::make_unique<Rest>();
  return *rest_;
}

void LastValues::end_chunk() {
  const std::uint32_t slot = next();
  move_to((slot + 1) % capacity_);
  sum_chunk(slot / chunk_size);
  restore_order();
}

void LastValues::sum_chunk(std::uint32_t chunk) {
  const std::uint32_t first = chunk * chunk_size;
  WeightedSum sum;
  for (const Point& point : std::span(&at(first), std::min(chunk_size, capacity_ - first)))
    sum.add(point.value, point.weight);
  auto& by_chunk = rest().by_chunk;
  if (chunk == by_chunk.size()) by_chunk.emplace_back();
  by_chunk[chunk] = sum;
}

void LastValues::sum_again(std::uint32_t begin, std::uint32_t end) {
  if (!rest_) return;
  const std::uint32_t open_chunk = next() / chunk_size;
  for (std::uint32_t rank = begin; rank < end;) {
    const std::uint32_t slot = slot_of(rank);
    const std::uint32_t chunk = slot / chunk_size;
    const std::uint32_t run = std::min({end - rank, chunk_size - slot % chunk_size, capacity_ - slot});
    if (chunk == open_chunk) {
      for (const std::uint32_t edge : {slot, slot + run - 1})
        rest_->open_chunk.forget(edge % chunk_size, next() % chunk_size);
    } else {
      sum_chunk(chunk);
      rest_->other_chunks.forget(chunk, open_chunk);
    }
    rank += run;
  }
}

std::uint32_t LastValues::slot_of(std::uint32_t rank) const {
  const std::uint32_t slot = is_full() ? next() + rank : rank;
  return slot < capacity_ ? slot : slot - capacity_;
}

std::uint32_t LastValues::count_up_to(std::int64_t time_ns, std::uint32_t among) const {
  return search_from_end(among, [&](std::uint32_t rank) { return at(slot_of(rank)).time_ns <= time_ns; });
}

}  // namespace tapeline::views
