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
#include "ipc/packed_results.hpp"

namespace tapeline::ipc {

// Takes messages from the shards in turn. What a ring no longer has it asks the engine's storage for, or
// else counts as missed.
class LogReader {
 public:
  // Starts after each shard's seq or, with none, at the end.
  LogReader(const EngineLink& engine, Topic topic, const std::optional<std::vector<std::uint64_t>>& from);

  bool has_news() const {
    bool news = false;
    for (const Shard& shard : shards_)
      news |= shard.is_behind() ? !shard.stored.empty() : shard.ring.has_news();
    return news;
  }

  bool read(Delivery& delivery) {
    for (std::size_t tries = shards_.size(); tries > 0; --tries) {
      if (++turn_ >= shards_.size()) turn_ = 0;
      Shard& shard = shards_[turn_];
      while (!shard.is_behind() && shard.ring.read(delivery.message)) {
        if (shard.ring.seq() <= shard.delivered_seq) continue;
        if (shard.ring.seq() != shard.delivered_seq + 1 && has_storage_) [[unlikely]] {
          shard.from_storage_until = shard.ring.seq();
          break;
        }
        delivery.seq = shard.ring.seq();
        return deliver(shard, delivery);
      }
      if (shard.is_behind() && read_stored(shard, delivery)) [[unlikely]]
        return deliver(shard, delivery);
    }
    return false;
  }

  std::vector<std::uint64_t> delivered_seqs() const;
  std::uint64_t missed() const { return missed_; }

 private:
  struct Shard {
    BroadcastReader ring;
    std::uint64_t delivered_seq;
    std::uint64_t from_storage_until;
    PackedResults stored;

    bool is_behind() const { return delivered_seq < from_storage_until; }
  };

  bool deliver(Shard& shard, Delivery& delivery) {
    missed_ += delivery.seq - shard.delivered_seq - 1;
    shard.delivered_seq = delivery.seq;
    delivery.shard = turn_;
    return true;
  }

  bool read_stored(Shard& shard, Delivery& delivery);
  void ask_storage(Shard& shard);

  std::vector<Shard> shards_;
  std::uint32_t turn_ = 0;
  std::uint64_t missed_ = 0;
  bool has_storage_;
  Topic topic_;
  std::string engine_name_;
  std::uint64_t run_;
  std::chrono::steady_clock::time_point no_request_before_;
};

// Each shard's seq before the first that this run of the engine published.
std::vector<std::uint64_t> seqs_before_run(const EngineLink& engine, Topic topic);

// Where a cursor stands in the engine's epoch. Nothing if the engine did not answer.
std::optional<std::vector<std::uint64_t>> locate(const EngineLink& engine, Topic topic, const Cursor& cursor);

// Gives a snapshot of a latest-value topic and then its updates. It takes its place in the rings before
// it asks for the snapshot, so there is no gap; the caller drops the versions that it has already seen.
class LatestReader {
 public:
  LatestReader(const EngineLink& engine, Topic topic);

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
