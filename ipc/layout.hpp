// What an engine keeps in /dev/shm.
//
//   tapeline.NAME          EngineHeader, then one ShardOutput per shard. Only the engine writes it.
//   tapeline.NAME.feed.N   FeedHeader, then one FeedLane per shard. Made by the engine for one producer.
//   tapeline.NAME.log.N    the rows that may not be in the journal yet; only the engine knows its layout
//   tapeline.NAME.socket   the control socket
//
// The engine holds the first while it lives, and a producer holds its own.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <tapeline/results.hpp>

#include "ipc/broadcast_ring.hpp"
#include "ipc/input_ring.hpp"

namespace tapeline::ipc {

inline constexpr std::uint64_t segment_magic = 0x454E'494C'4550'4154;  // "TAPELINE"
// Raise it with any change to the segments, their messages, the control protocol or shard_of().
inline constexpr std::uint32_t layout_version = 2;
inline constexpr std::uint32_t max_shards = 64;

// The same in every version.
struct Signature {
  std::atomic<std::uint64_t> magic;
  std::uint32_t version;

  // Release, paired with is_signed: the rest of the header is complete by then.
  void sign() {
    version = layout_version;
    magic.store(segment_magic, std::memory_order_release);
  }
  bool is_signed() const { return magic.load(std::memory_order_acquire) == segment_magic; }
};

enum class Topic : std::uint8_t { alerts, candles, forming_candles, averages };

struct ShardOutput {
  alignas(apart_bytes) std::atomic<std::uint64_t> heartbeat_ticks;
  BroadcastRing alerts;
  BroadcastRing candles;
  LatestRing forming_candles;
  LatestRing averages;

  ReadableBroadcast ring(Topic topic) const {
    const std::array<ReadableBroadcast, 4> rings{alerts, candles, forming_candles, averages};
    return rings.at(static_cast<std::size_t>(topic));
  }
};

// What a reader of files must know of the views that its records go to.
struct ViewSummary {
  bool has_outliers = false;
  bool has_candles = false;
  bool has_averages = false;
  bool days_start_together = false;  // in every candle view, as the next two say
  std::int64_t day_offset_ns = 0;
  Text<max_zone_bytes> day_zone;
  std::int64_t shortest_interval_ns = INT64_MAX;
  std::int64_t longest_interval_ns = 0;
};

struct alignas(apart_bytes) EngineHeader {
  Signature signature;
  std::uint32_t shard_count;
  std::atomic<bool> stopped;         // on purpose, and after its last result
  std::atomic<bool> has_stored_all;  // as it stopped
  bool has_storage;
  std::uint64_t epoch;
  std::uint64_t run;  // differs each time that an engine starts
  double ns_per_tick;
  std::int64_t max_future_ns;
  ViewSummary views;
};

// Counts that one thread writes and others read.
struct SharedCounts {
  std::array<std::atomic<std::uint64_t>, outcome_count> by_outcome{};

  void add(Outcome outcome, std::uint64_t count) {
    auto& counter = by_outcome[static_cast<std::size_t>(outcome)];
    counter.store(counter.load(std::memory_order_relaxed) + count, std::memory_order_relaxed);
  }

  void store(const Counts& counts) {
    for (std::size_t index = 0; index < outcome_count; ++index) by_outcome[index] = counts.by_outcome[index];
  }

  Counts load() const {
    Counts counts;
    for (std::size_t index = 0; index < outcome_count; ++index) {
      counts.by_outcome[index] = by_outcome[index].load(std::memory_order_relaxed);
    }
    return counts;
  }
};

struct FeedLane {
  // Written by the shard, for the producer, before it releases the slots in question.
  alignas(apart_bytes) SharedCounts counts;
  std::atomic<bool> set_aside;  // the ring was corrupt and is no longer read
  InputRing ring;
};

struct alignas(apart_bytes) FeedHeader {
  Signature signature;
  std::atomic<std::uint64_t> run;  // of the engine that reads it
  std::uint64_t stored_epoch;      // 0 without storage. A later engine in the same epoch goes on reading it.
  Name feed;
};

// A segment that holds a header and then one part for each shard.
template <class Header, class Part>
struct Layout {
  static constexpr std::size_t bytes(std::size_t shards) { return sizeof(Header) + shards * sizeof(Part); }
  static Header& header(void* segment) { return *static_cast<Header*>(segment); }
  static std::span<Part> parts(void* segment, std::size_t shards) {
    return {reinterpret_cast<Part*>(static_cast<Header*>(segment) + 1), shards};
  }
};
using EngineLayout = Layout<EngineHeader, ShardOutput>;
using FeedLayout = Layout<FeedHeader, FeedLane>;

// For a feed or a view: at most 48 bytes, with no control characters.
bool is_plain_name(std::string_view name);

// Both throw UsageError for a name that is not allowed.
std::string engine_segment_name(std::string_view engine);
void check_feed_name(std::string_view feed);

std::string feed_segment_prefix(std::string_view engine);
std::string socket_path(std::string_view engine);

// The same in every build.
std::uint64_t hash_of(std::string_view name);
std::uint32_t shard_of(std::string_view asset, std::uint32_t shard_count);

}  // namespace tapeline::ipc
