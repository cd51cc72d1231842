// One shard's work: rings in, views, rings out. Everything here belongs to the shard's own thread.
#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/runtime/config.hpp"
#include "engine/runtime/intake.hpp"
#include "engine/runtime/latest_publisher.hpp"
#include "engine/runtime/result_publisher.hpp"
#include "engine/runtime/silence_watch.hpp"

namespace tapeline::runtime {

// Where a shard goes on from. Without storage, it has only fresh views.
struct ShardStart {
  std::unique_ptr<views::Views> views;
  LogRing* ring = nullptr;
  store::Recorder* recorder = nullptr;
  store::Progress progress;
};

class Shard {
 public:
  Shard(ShardStart start, const Config& config, ipc::ShardOutput& output, double ns_per_tick);

  // Looks for records for a few microseconds, and deals with one batch from each ring that has some.
  // Returns whether there was anything to do.
  bool work();

  // What is due by the clock. Call it about every 100 us.
  void do_chores();

  // Deals with all that was in the rings at the time of the call, unless the log stays full.
  void drain();

  void attach(Intake& intake);
  // Returns false, and keeps it, while it has unread records.
  bool try_detach(const Intake& intake);

  LatestPublisher& latest(ipc::Topic topic) { return topic == ipc::Topic::averages ? averages_ : forming_; }
  views::Views& views() { return *views_; }
  const views::Views& views() const { return *views_; }
  const ResultPublisher& results() const { return results_; }
  Log& log() { return log_; }
  std::uint64_t next_position(std::uint64_t source) const;

 private:
  template <std::size_t (Shard::*Take)(Intake&)>
  std::size_t poll_each_ring();
  // Each returns the number of rows.
  std::size_t take_lone_trade(Intake& intake);
  std::size_t take_batch(Intake& intake);
  std::size_t finish_batch(Intake& intake, Intake::Batch& batch, views::Rows rows);
  views::Admitted apply(const views::BlockWriter& writer, views::Rows rows, RingPlace place);
  void apply_own(const views::BlockWriter& writer);
  void welcome_feeds();
  void read_clock();

  std::vector<Intake*> intakes_;
  TimeLimits limits_{.published = true};
  std::int64_t max_future_ns_;
  TickClock clock_;
  std::unique_ptr<views::Views> views_;
  Log log_;
  ResultPublisher results_;
  LatestPublisher averages_;
  LatestPublisher forming_;
  std::int64_t next_round_ns_ = 0;
  SilenceWatch silence_;
  ipc::ShardOutput* output_;
  std::vector<Intake*> arriving_;  // until the log has room to note them
  store::SourcePositions positions_;
};

}  // namespace tapeline::runtime
