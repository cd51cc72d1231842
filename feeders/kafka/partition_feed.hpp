// One partition as one of the engine's feeds. The engine keeps its place, as a position:
//
//   position = 1 + place        0 stays free to mean "never read", which differs from "at offset 0"
//   place    = | restarts:12 | offset:52 |
//
// Positions only rise, so accepting a jump back to a lower offset counts as a restart.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tapeline/producer.hpp>

#include "feeders/kafka/consumer.hpp"

namespace tapeline::kafka {

struct PartitionId {
  std::string cluster;
  std::string topic;
  std::int32_t number = 0;

  std::string label() const;  // topic[number]
  // `stem` is --feed, if that was given. Throws UsageError if it leaves no room for the number.
  std::string feed_name(std::string_view stem) const;
};

class PartitionFeed {
 public:
  PartitionFeed(PartitionId id, ProducerOptions options);

  // Asks the engine where to go on. Returns false if that is outside the range and the gap is not accepted.
  bool resume(OffsetRange range, std::span<const AcceptedGap> accepted, const Note& note);
  std::string explain_gap(OffsetRange range) const;

  // Throws UsageError past the limit on assets.
  void add(const Trade& trade, std::string_view asset, std::int64_t offset);
  // Nothing below this offset is still to come.
  void pass(std::int64_t offset) { next_offset_ = std::max(next_offset_, offset); }
  // Until release(), the engine's place stays at the first offset held, whatever is passed.
  void hold_at(std::int64_t offset) { held_offset_ = held_offset_.value_or(offset); }
  void release() { held_offset_.reset(); }

  // These do nothing after the engine has begun a new epoch, until resume().
  void publish();
  void record_place();
  void flush();
  bool must_resume() const { return must_resume_; }

  const PartitionId& id() const { return id_; }
  std::int64_t next_offset() const { return next_offset_; }
  std::uint64_t published() const { return producer_.published(); }
  const Counts& flushed_counts() const { return counts_; }

 private:
  std::uint64_t place_of(std::int64_t offset) const;
  void jump(const AcceptedGap& gap, OffsetRange range, const Note& note);
  template <class Call>
  void unless_interrupted(Call call);

  PartitionId id_;
  Producer producer_;
  std::uint64_t restarts_ = 0;
  std::int64_t next_offset_ = 0;
  std::optional<std::int64_t> held_offset_;
  bool must_resume_ = true;
  std::vector<Trade> trades_;  // added, but not yet published
  Counts counts_;
};

}  // namespace tapeline::kafka
