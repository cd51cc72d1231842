// One shard's work: rings in, views, rings out. Everything here belongs to the shard's own thread.
#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/runtime/config.hpp"
#include "engine/runtime/intake.hpp"
#include "engine/runtime/latest_publisher.hpp"
#include "engine/runtime/log_publisher.hpp"
#include "engine/runtime/silence_watch.hpp"

namespace tapeline::runtime {

class Shard {
 public:
  Shard(const Config& config, ipc::ShardOutput& output, double ns_per_tick);

  // Looks for records for a few microseconds, and deals with one batch from each ring that has some.
  // Returns whether there was anything to do.
  bool work();

  // What is due by the clock. Call it about every 100 us.
  void do_chores();

  // Deals with all that was in the rings at the time of the call.
  void drain();

  void attach(Intake& intake, std::string_view feed_name);
  // Returns false, and keeps it, while it has unread records.
  bool try_detach(const Intake& intake);

  LatestPublisher& latest(ipc::Topic topic) { return topic == ipc::Topic::averages ? averages_ : forming_; }
  const views::Views& views() const { return views_; }
  const LogPublisher& log() const { return log_; }

 private:
  template <std::uint32_t MostRows>
  std::size_t poll_each_ring();
  template <std::uint32_t MostRows>
  std::size_t take_batch(Intake& intake);
  views::Admitted apply(views::Rows rows);
  void read_clock();

  std::vector<Intake*> intakes_;
  std::unique_ptr<views::Block> block_ = std::make_unique<views::Block>();
  TimeLimits limits_{.published = true};
  std::int64_t max_future_ns_;
  TickClock clock_;
  views::Views views_;
  LogPublisher log_;
  LatestPublisher averages_;
  LatestPublisher forming_;
  std::int64_t next_round_ns_ = 0;
  SilenceWatch silence_;
  ipc::ShardOutput* output_;
};

}  // namespace tapeline::runtime
