#include "engine/runtime/shard.hpp"

#include <chrono>

namespace tapeline::runtime {

Shard::Shard(const Config& config, ipc::ShardOutput& output, double ns_per_tick)
    : max_future_ns_(config.max_future_ns),
      clock_(ns_per_tick),
      views_(config.views),
      log_(output, views_, clock_),
      averages_(output, ipc::Topic::averages, views_),
      forming_(output, ipc::Topic::forming_candles, views_),
      output_(&output) {
  do_chores();
}

[[gnu::flatten]] bool Shard::work() {
  const std::size_t rows = poll_each_ring<max_batch_rows>();
  if (averages_.is_in_round() || forming_.is_in_round()) {
    // One asset at a time in a lull, so that a trade never waits long; a few percent of the time under load.
    averages_.publish_some(1 + rows / 64);
    forming_.publish_some(1 + rows / 64);
    return true;
  }
  if (rows != 0) return true;
  // A trade that ends a lull goes alone, since looking for a second one would wait for another cache line.
  // There is no pause instruction either: it would add its length to the latency.
  for (std::size_t polls = 0; polls < 2048; polls += intakes_.size() + 1) {
    if (poll_each_ring<1>() != 0) return true;
  }
  return false;
}

template <std::uint32_t MostRows>
std::size_t Shard::poll_each_ring() {
  std::size_t work = 0;
  for (Intake* intake : intakes_) {
    if (intake->has_news()) work += 1 + take_batch<MostRows>(*intake);
  }
  return work;
}

template <std::uint32_t MostRows>
std::size_t Shard::take_batch(Intake& intake) {
  const Intake::Batch batch = intake.read<MostRows>(*block_, views_);
  // The clock was last read in the chores. Nothing is rejected by a reading that may be stale.
  if (batch.latest_time_ns > limits_.latest_ns) [[unlikely]]
    read_clock();
  const views::Rows rows = batch.writer.rows();
  intake.finish(*block_, rows, apply(rows));
  return rows.size();
}

views::Admitted Shard::apply(views::Rows rows) {
  const views::Admitted admitted = views_.admit(*block_, rows, limits_);
  views_.apply(*block_, rows, log_);
  averages_.note_changes(*block_, rows);
  forming_.note_changes(*block_, rows);
  return admitted;
}

void Shard::read_clock() {
  clock_.synchronize();
  limits_.latest_ns = clock_.synchronized_at_ns() + max_future_ns_;
}

void Shard::do_chores() {
  output_->heartbeat_ticks.store(ticks_now(), std::memory_order_relaxed);
  read_clock();
  const std::int64_t now_ns =
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  if (now_ns >= next_round_ns_) {
    next_round_ns_ = now_ns + millisecond_ns;
    averages_.start_round();
    forming_.start_round();
  }
  views::BlockWriter writer(*block_);
  silence_.step(views_, now_ns, writer);
  if (writer.rows().size() != 0) apply(writer.rows());
}

void Shard::drain() {
  for (Intake* intake : intakes_) {
    for (std::size_t taken = 0; taken < 2 * ipc::InputRing::capacity && intake->has_news();) {
      taken += 1 + take_batch<max_batch_rows>(*intake);
    }
  }
  for (LatestPublisher* latest : {&averages_, &forming_}) {
    latest->publish_some(SIZE_MAX);
    latest->start_round();
    latest->publish_some(SIZE_MAX);
  }
}

void Shard::attach(Intake& intake, std::string_view feed_name) {
  views::BlockWriter writer(*block_);
  writer.add_new_feed(intake.feed(), feed_name);
  apply(writer.rows());
  intakes_.push_back(&intake);
}

bool Shard::try_detach(const Intake& intake) {
  if (intake.has_news()) return false;
  std::erase(intakes_, &intake);
  return true;
}

}  // namespace tapeline::runtime
