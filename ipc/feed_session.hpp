// A producer's rings into one run of an engine.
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
  // Returns nothing if no engine answers. Throws Error if one refuses.
  static std::optional<FeedSession> join(const std::string& engine, const std::string& feed);

  const EngineLink& engine() const { return engine_; }
  InputWriter& ring(std::uint32_t shard) { return rings_[shard]; }
  std::uint32_t shard_count() const { return static_cast<std::uint32_t>(rings_.size()); }

  bool all_released() const;
  bool is_set_aside() const;
  Counts counts() const;

  // Only once the engine has ended.
  std::deque<UnreadMessage> unread_records() const;

 private:
  FeedSession(EngineLink engine, Segment segment);

  EngineLink engine_;
  Segment segment_;
  std::span<FeedLane> lanes_;
  std::vector<InputWriter> rings_;
};

}  // namespace tapeline::ipc
