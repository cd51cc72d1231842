// An engine's data directory and logs: recovery at the start, and leaving both in order at the end.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/log_segment.hpp"
#include "engine/runtime/shard_storage.hpp"
#include "engine/store/directory.hpp"

namespace tapeline::runtime {

class Storage {
 public:
  struct Options {
    store::Path directory;
    std::string engine;
    std::uint64_t run;
    std::uint32_t shard_count;
  };

  // Recovers all that is stored. Until every file that it needs has been found readable, it changes none.
  Storage(const Options& options, const Config& config, const TickClock& clock);

  // Once for each shard.
  ShardStart take_start(std::uint32_t shard) { return std::move(starts_[shard]); }
  // After the shards' threads have stopped. Returns whether all is on disk; if not, the log is left.
  bool finish();

  std::deque<ShardStorage>& shards() { return shards_; }
  const std::vector<store::Epoch>& epochs() const { return description_.epochs; }

 private:
  bool recover(const TickClock& clock);
  void release_logged_slots(std::uint32_t shard, RingPlace place) const;
  void start_epoch(std::uint64_t run);

  store::Path directory_;
  Descriptor lock_;
  store::Description description_;
  std::optional<LogSegment> log_;
  std::deque<ShardStorage> shards_;
  std::vector<ShardStart> starts_;
};

}  // namespace tapeline::runtime
