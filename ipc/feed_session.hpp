// A producer's rings into an engine. With storage, they outlast its restart.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ipc/engine_link.hpp"
#include "ipc/input_ring.hpp"

namespace tapeline::ipc {

// A record that was written to an engine which ended before reading it.
struct UnreadMessage {
  InputHeader header;
  std::string body;
};

class FeedSession {
 public:
  // Returns nothing if the engine does not answer. Throws Error if it refuses.
  static std::optional<FeedSession> join(EngineLink engine, const std::string& feed);

  const EngineLink& engine() const { return engine_; }
  InputWriter& ring(std::uint32_t shard) { return rings_[shard]; }
  std::size_t shard_of(const InputWriter& ring) const { return &ring - rings_.data(); }
  std::uint32_t shard_count() const { return static_cast<std::uint32_t>(rings_.size()); }

  bool all_released() const;
  bool is_set_aside() const;
  Counts counts() const;

  // The rest are for when the engine has ended.

  void let_go_of_engine() { engine_.let_go(); }
  // Whether a later engine has begun to read the rings.
  bool has_passed_on() const { return FeedLayout::header(segment_.data()).run != engine_.header().run; }
  // Returns false unless the next engine has taken the rings over.
  bool follow(EngineLink& successor);
  // For an engine that has not. Records with a position are left out, since their source still has them.
  std::deque<UnreadMessage> take_unread_records();
  // Unless a later engine has something to read in them.
  void remove_rings();

 private:
  FeedSession(EngineLink engine, Segment segment);

  EngineLink engine_;
  Segment segment_;
  std::span<FeedLane> lanes_;
  std::vector<InputWriter> rings_;
};

}  // namespace tapeline::ipc
