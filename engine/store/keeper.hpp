// A store's housekeeping: tables, snapshots, retention and compaction. For one thread at a time.
#pragma once

#include <chrono>
#include <stop_token>

#include "engine/store/expiry.hpp"
#include "engine/store/snapshot.hpp"

namespace tapeline::store {

class Keeper {
 public:
  struct Engine {
    ViewsAccess views;
    std::function<void()> catch_up;       // puts into the store all that the views have applied
    std::function<void()> close_segment;  // between two appends
  };

  Keeper(ShardStore& store, Retention retention, std::uint64_t rows_per_snapshot, Engine engine)
      : store_(&store),
        retention_(retention),
        rows_per_snapshot_(rows_per_snapshot),
        engine_(std::move(engine)) {}

  // Does whatever is due. Call it again after pause().
  void work(const std::stop_token& stop);
  std::chrono::milliseconds pause() const;

  void take_snapshot(const std::stop_token& stop = {});
  // Unless the newest one is up to date.
  void take_last_snapshot();
  void remove_expired(const std::stop_token& stop = {});

 private:
  using Clock = std::chrono::steady_clock;

  // Roughly in rows.
  std::uint64_t cost_of_replay() const;

  ShardStore* store_;
  Retention retention_;
  std::uint64_t rows_per_snapshot_;
  Engine engine_;
  SnapshotWriter snapshots_;
  bool may_compact_ = true;
  Clock::time_point last_snapshot_ = Clock::now();
  Clock::time_point last_full_table_;
  Clock::time_point no_snapshot_before_;
  Clock::time_point no_expiry_before_;
};

}  // namespace tapeline::store
