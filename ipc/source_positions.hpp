// A producer's account of its sources, and of which one each of its rings has last named.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ipc/feed_session.hpp"

namespace tapeline::ipc {

class SourcePositions {
 public:
  // Both throw UsageError if there is no source.
  void select(std::uint64_t key);
  std::uint64_t selected() const;

  // Before a record with this position goes into the ring. Returns false if that is full.
  bool prepare(const FeedSession& session, InputWriter& ring, std::uint64_t position) {
    if (current_ == nullptr || position < current_->next || position == UINT64_MAX) [[unlikely]]
      refuse(position);
    return named_[session.shard_of(ring)] == current_->key || name(session, ring, current_->key, 0);
  }

  // Once it is in.
  void pass(std::uint64_t position) {
    current_->next = position + 1;
    if (!std::exchange(current_->is_untold, true)) untold_.push_back(current_);
  }

  // Or a shard that gets few records would hold the place to resume from far back. Returns false if a
  // ring is full.
  bool tell_every_shard(FeedSession& session);

  // Moves the source on with no record. Returns false if a ring is full.
  bool advance(FeedSession& session, std::uint64_t next);

  // The engine has said where to resume, which holds only for its epoch.
  void note_resumption() { has_resumed_ = true; }

  // For a new session. Returns whether any position had been published or resumed from.
  bool forget();

 private:
  struct Source {
    std::uint64_t key = 0;
    std::uint64_t next = 0;
    bool is_untold = false;
  };

  [[noreturn]] void refuse(std::uint64_t position) const;
  bool name(const FeedSession& session, InputWriter& ring, std::uint64_t key, std::uint64_t next);
  bool name_in_every_ring(FeedSession& session, std::uint64_t key, std::uint64_t next);

  Source* current_ = nullptr;
  std::array<std::uint64_t, max_shards> named_{};
  std::unordered_map<std::uint64_t, Source> sources_;
  std::vector<Source*> untold_;
  bool has_resumed_ = false;
};

}  // namespace tapeline::ipc
