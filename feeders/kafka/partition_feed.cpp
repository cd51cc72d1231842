#include "feeders/kafka/partition_feed.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ipc/layout.hpp"

namespace tapeline::kafka {
namespace {

constexpr int offset_bits = 52;
constexpr std::uint64_t offset_mask = (std::uint64_t{1} << offset_bits) - 1;

// The engine's own advice is another name, which would put two feeders on one partition.
Producer join(const PartitionId& id, ProducerOptions options) {
  try {
    return Producer(std::move(options));
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("is already open") == std::string_view::npos) throw;
    throw Error(fmt::format(
        "{} is already being fed to this engine; stop that feeder, or give other --partitions", id.label()));
  }
}

}  // namespace

std::string PartitionId::label() const { return fmt::format("{}[{}]", topic, number); }

// The digits tell apart topics of one name in two clusters, and long names that begin alike.
std::string PartitionId::feed_name(std::string_view stem) const {
  if (stem.empty())
    return fmt::format("{:.33}-{:06x}[{}]", topic, ipc::hash_of(cluster + '/' + topic) & 0xFF'FFFF, number);
  std::string name = fmt::format("{}[{}]", stem, number);
  if (name.size() > max_name_bytes)
    throw UsageError(fmt::format("--feed is too long: {} is over {} bytes", name, max_name_bytes));
  return name;
}

PartitionFeed::PartitionFeed(PartitionId id, ProducerOptions options)
    : id_(std::move(id)), producer_(join(id_, std::move(options))) {
  // Not the feed's name, so that another --feed does not read it all again. Stored data depends on this.
  producer_.select_source(ipc::hash_of(fmt::format("kafka/{}/{}", id_.cluster, id_.label())) | 1);
}

std::uint64_t PartitionFeed::place_of(std::int64_t offset) const { return restarts_ << offset_bits | offset; }

bool PartitionFeed::resume(OffsetRange range, std::span<const AcceptedGap> accepted, const Note& note) {
  const std::uint64_t position = producer_.resume_position();
  const std::uint64_t place = position == 0 ? range.earliest : position - 1;
  must_resume_ = false;
  release();
  restarts_ = place >> offset_bits;
  next_offset_ = static_cast<std::int64_t>(place & offset_mask);

  const auto gap = std::ranges::find_if(
      accepted, [&](const AcceptedGap& one) { return one.partition == id_.number && one.from == place; });
  if (position == 0) {
    note(fmt::format("{}: new to this engine, so starting at its earliest offset, {}", id_.label(), place));
  } else if (gap != accepted.end()) {
    jump(*gap, range, note);
  } else {
    return range.can_read_from(next_offset_);
  }
  record_place();
  return true;
}

void PartitionFeed::jump(const AcceptedGap& gap, OffsetRange range, const Note& note) {
  // Ignoring the flag would lose the start of a recreated topic that has grown since the error.
  if (!gap.to_offset && range.can_read_from(next_offset_)) {
    throw UsageError(
        fmt::format("{}: there is no gap at offset {}; leave out --accept-gap, or give {}:{}:OFFSET to "
                    "go to another offset all the same",
                    id_.label(), next_offset_, gap.partition, gap.from));
  }
  const std::int64_t target = gap.to_offset.value_or(range.earliest);
  if (!range.can_read_from(target)) {
    throw UsageError(fmt::format("{}: --accept-gap cannot go to offset {}, which is not from {} to {}",
                                 id_.label(), target, range.earliest, range.end));
  }
  note(
      fmt::format("{}: going from offset {} to {}, as --accept-gap says", id_.label(), next_offset_, target));
  if (target <= next_offset_) ++restarts_;
  next_offset_ = target;
}

std::string PartitionFeed::explain_gap(OffsetRange range) const {
  const std::string flag = fmt::format("--accept-gap {}:{}", id_.number, place_of(next_offset_));
  if (next_offset_ < range.earliest) {
    return fmt::format(
        "{}: offsets {} to {} left the topic before they were read; to go on without them, give {}",
        id_.label(), next_offset_, range.earliest - 1, flag);
  }
  return fmt::format(
      "{0}: the engine is at offset {1}, but the partition was recreated or truncated, and now runs from {2} "
      "to "
      "{3}; give {4} to read it from its start, or {4}:OFFSET to go on from there",
      id_.label(), next_offset_, range.earliest, range.end, flag);
}

void PartitionFeed::add(const Trade& trade, std::string_view asset, std::int64_t offset) {
  const Asset known = producer_.asset(asset);
  Trade& added = trades_.emplace_back(trade);
  added.asset = known;
  added.position = 1 + place_of(offset);
}

template <class Call>
void PartitionFeed::unless_interrupted(Call call) {
  try {
    if (!must_resume_) call();
  } catch (const MustResume&) {
    must_resume_ = true;
  }
}

void PartitionFeed::publish() {
  unless_interrupted([&] { producer_.publish(trades_); });
  trades_.clear();
}

void PartitionFeed::record_place() {
  unless_interrupted([&] { producer_.advance_to(1 + place_of(held_offset_.value_or(next_offset_))); });
}

void PartitionFeed::flush() {
  unless_interrupted([&] { counts_ = producer_.flush(); });
}

}  // namespace tapeline::kafka
