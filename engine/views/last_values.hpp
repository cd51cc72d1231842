// An asset's last N values by time, and their mean.
//
// The values sit in a ring, in chunks. A chunk is summed when it has been filled, so the mean is the sum of
// the other chunks and of the one being written, and reading it never takes a pass over all N values.
//
// A late value makes all newer ones move. In a long ring it therefore waits at the end until the chunk is
// full or the order matters, and then one move serves all that have waited.
//
// A long ring is held in segments. Images share all but the open one, which holds the write position.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/views/lap_sums.hpp"
#include "ipc/archive.hpp"
#include "ipc/cache.hpp"

namespace tapeline::views {

class alignas(cache_line_bytes) LastValues {
 public:
  // A zero must be positive.
  struct Point {
    std::int64_t time_ns;
    double value;
    double weight;

    bool differs_from(const Point& other) const {
      // As bits, which takes no branch: which way it goes cannot be predicted.
      const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
      return ((bits(value) ^ bits(other.value)) | (bits(weight) ^ bits(other.weight))) != 0;
    }
  };

  explicit LastValues(std::uint32_t capacity) : capacity_(capacity) {}

  void prefetch_next() const { prefetch(open_.data() + index_); }

  void add(std::int64_t time_ns, double value, double weight) {
    if (time_ns >= newest_ns_) [[likely]] {
      newest_ns_ = time_ns;
      push(time_ns, value, weight);
    } else {
      add_late({time_ns, value, weight});
    }
  }

  // Replaces the value at the same time, if there is one.
  void add_or_replace(const Point& point);

  std::optional<double> mean();
  std::int64_t newest_ns() const { return newest_ns_; }
  std::uint32_t count() const { return added_ < capacity_ ? static_cast<std::uint32_t>(added_) : capacity_; }
  std::uint64_t version() const { return version_; }

  using Segment = std::vector<Point>;

  struct Image {
    void write(ArchiveWriter& out, bool weighted) const;
    void clear();

    std::uint64_t version = 0;
    std::uint64_t added = 0;
    std::uint32_t capacity = 0;
    Segment open;
    std::vector<std::shared_ptr<const Segment>> segments;
  };

  void freeze(Image& image) const;
  // Does nothing unless it is empty. Values that are not weighted have the weight 1.
  void load(ArchiveReader in, bool weighted);

 private:
  static constexpr std::uint32_t chunk_size = 256;
  static constexpr std::uint32_t segment_size = 16 * chunk_size;

  struct Rest {
    std::vector<std::shared_ptr<Segment>> segments;  // the open one's values are in open_ instead
    std::vector<WeightedSum> by_chunk;
    LapSums other_chunks;
    LapSums open_chunk;
    std::uint64_t sorted_until = UINT64_MAX;  // what `added_` was when a late value began to wait
  };

  bool is_full() const { return added_ >= capacity_; }
  std::uint32_t next() const { return segment_ * segment_size + index_; }

  // Takes no Point: one built in memory and copied whole would stall on its own stores.
  void push(std::int64_t time_ns, double value, double weight) {
    if (is_full()) [[likely]] {
      Point& oldest = open_[index_];
      version_ += oldest.differs_from({time_ns, value, weight}) ? 1 : 0;
      oldest = {time_ns, value, weight};
    } else {
      ++version_;
      grow({time_ns, value, weight});
    }
    ++added_;
    const std::uint32_t after = index_ + 1;
    if (capacity_ <= chunk_size) {
      // A branch would be mispredicted.
      index_ = static_cast<std::uint16_t>(after * static_cast<std::uint32_t>(after != capacity_));
    } else if (after % chunk_size != 0 && next() + 1 != capacity_) [[likely]] {
      index_ = static_cast<std::uint16_t>(after);
    } else {
      end_chunk();
    }
  }

  void grow(Point point);
  void add_late(Point point);
  bool can_wait(const Point& point) const;
  void restore_order();
  // Puts the values that were pushed last in their places.
  void merge_last(std::uint32_t unsorted);
  // Ranks count from the oldest value.
  void move_up(std::uint32_t begin, std::uint32_t end, std::uint32_t distance);
  std::uint32_t slot_of(std::uint32_t rank) const;
  std::uint32_t count_up_to(std::int64_t time_ns, std::uint32_t among) const;
  const Point& at(std::uint32_t slot) const;
  // For changing its segment: if an image shares that, it is copied first.
  Point& own(std::uint32_t slot);
  Segment& own_segment(std::uint32_t segment);
  void move_to(std::uint32_t slot);
  Rest& rest();
  // Moves on from the last slot of a chunk.
  void end_chunk();
  void sum_chunk(std::uint32_t chunk);
  // The values of the ranks [begin, end) have changed.
  void sum_again(std::uint32_t begin, std::uint32_t end);

  std::int64_t newest_ns_ = INT64_MIN;
  std::uint64_t version_ = 0;
  std::uint64_t added_ = 0;
  std::uint32_t capacity_;
  std::uint16_t index_ = 0;  // of the write position, in the open segment
  std::uint16_t segment_ = 0;
  Segment open_;
  std::unique_ptr<Rest> rest_;  // apart, so that what a usual value needs fits one cache line
};

}  // namespace tapeline::views
