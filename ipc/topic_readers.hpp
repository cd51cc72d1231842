// Reading one topic from every shard of one run of an engine.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "ipc/broadcast_ring.hpp"
#include "ipc/control.hpp"
#include "ipc/engine_link.hpp"

namespace tapeline::ipc {

struct Delivery {
  BroadcastMessage message;
  std::uint32_t shard = 0;
  std::uint64_t seq = 0;
};

// Takes messages from the shards in turn, and counts those that were overwritten.
class LogReader {
 public:
  // Starts after `from`, which must be of this engine's epoch, or else at the end.
  LogReader(const EngineLink& engine, Topic topic, const std::optional<Cursor>& from);

  bool has_news() const {
    bool news = false;
    for (const Shard& shard : shards_) news |= shard.ring.has_news();
    return news;
  }

  bool read(Delivery& delivery) {
    for (std::size_t tries = shards_.size(); tries > 0; --tries) {
      if (++turn_ >= shards_.size()) turn_ = 0;
      Shard& shard = shards_[turn_];
      while (shard.ring.read(delivery.message)) {
        if (shard.ring.seq() <= shard.delivered_seq) continue;
        missed_ += shard.ring.seq() - shard.delivered_seq - 1;
        delivery.seq = shard.delivered_seq = shard.ring.seq();
        delivery.shard = turn_;
        return true;
      }
    }
    return false;
  }

  std::vector<std::uint64_t> delivered_seqs() const;
  std::uint64_t missed() const { return missed_; }

 private:
  struct Shard {
    BroadcastReader ring;
    std::uint64_t delivered_seq;
  };

  std::vector<Shard> shards_;
  std::uint32_t turn_ = 0;
  std::uint64_t missed_ = 0;
};

// Gives a snapshot of a latest-value topic and then its updates. It takes its place in the rings before
// it asks for the snapshot, so there is no gap; the caller drops the versions that it has already seen.
class LatestReader {
 public:
  LatestReader(const EngineLink& engine, std::string engine_name, Topic topic);

  bool has_news() const { return !snapshot_.empty() || updates_.has_news(); }
  bool read(Delivery& delivery);

  // Asks for the snapshot, if that is still to do. Returns whether the engine has given it.
  bool synchronize();

 private:
  std::string engine_name_;
  Topic topic_;
  LogReader updates_;
  std::uint64_t missed_before_snapshot_ = 0;
  bool synchronized_ = false;
  std::optional<Connection> connection_;  // the engine publishes the topic while this is open
  std::deque<std::string> snapshot_;      // each a shard's number in one byte, then a message
};

}  // namespace tapeline::ipc
