#include "engine/runtime/shard.hpp"

#include <chrono>
#include <thread>

#include "engine/runtime/probes.hpp"

namespace tapeline::runtime {

Shard::Shard(ShardStart start, const Config& config, ipc::ShardOutput& output, double ns_per_tick)
    : max_future_ns_(config.max_future_ns),
      clock_(ns_per_tick),
      views_(std::move(start.views)),
      log_(start.ring, start.progress.position, start.recorder),
      results_(output, *views_, clock_, log_, start.recorder),
      averages_(output, ipc::Topic::averages, *views_),
      forming_(output, ipc::Topic::forming_candles, *views_),
      output_(&output),
      positions_(std::move(start.progress.ledger.positions)) {
  do_chores();
}

[[gnu::flatten]] bool Shard::work() {
  if (!log_.is_open()) [[unlikely]]
    log_.try_open();
  const std::size_t rows = poll_each_ring<&Shard::take_batch>();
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
    if (poll_each_ring<&Shard::take_lone_trade>() != 0) return true;
  }
  return false;
}

template <std::size_t (Shard::*Take)(Intake&)>
std::size_t Shard::poll_each_ring() {
  std::size_t work = 0;
  for (Intake* intake : intakes_) {
    if (intake->has_news() && log_.is_open()) work += 1 + (this->*Take)(*intake);
  }
  return work;
}

inline std::size_t Shard::take_lone_trade(Intake& intake) {
  Intake::Batch batch{log_.writer()};
  const std::uint32_t row = batch.writer.rows().begin;
  if (!intake.read_lone_trade(batch)) return take_batch(intake);
  probe::lone_trade(intake.feed());
  return finish_batch(intake, batch, {row, row + 1});
}

[[gnu::noinline, gnu::flatten]] std::size_t Shard::take_batch(Intake& intake) {
  Intake::Batch batch = intake.read(log_.writer(), *views_);
  probe::batch_start(intake.feed(), batch.writer.rows().size());
  return finish_batch(intake, batch, batch.writer.rows());
}

std::size_t Shard::finish_batch(Intake& intake, Intake::Batch& batch, views::Rows rows) {
  // The clock was last read in the chores. Nothing is rejected by a reading that may be stale.
  if (batch.latest_time_ns > limits_.latest_ns) [[unlikely]]
    read_clock();
  intake.note_position(batch.writer);
  intake.finish(log_.entry().block, rows, apply(batch.writer, rows, intake.place()));
  store::reach(store::Step::ring_released);
  log_.end_batch();
  return rows.size();
}

// The writer's last rows may be of no concern to the views.
views::Admitted Shard::apply(const views::BlockWriter& writer, views::Rows rows, RingPlace place) {
  views::Block& block = log_.entry().block;
  const views::Admitted admitted = views_->admit(block, rows, limits_);
  log_.commit(writer, place);
  views_->apply(block, rows, results_);
  results_.end_batch();
  averages_.note_changes(block, rows);
  forming_.note_changes(block, rows);
  store::reach(store::Step::batch_applied);
  return admitted;
}

void Shard::apply_own(const views::BlockWriter& writer) {
  if (writer.rows().size() == 0) return;
  apply(writer, writer.rows(), {});
  log_.end_batch();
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
  welcome_feeds();
  if (!log_.is_open()) return;
  views::BlockWriter writer = log_.writer();
  silence_.step(*views_, now_ns, writer);
  apply_own(writer);
}

void Shard::drain() {
  const auto wait_for_room = [this] {
    for (int naps = 0; naps < 2'000 && !log_.try_open(); ++naps)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return log_.is_open();
  };
  bool has_room = wait_for_room();
  welcome_feeds();
  for (Intake* intake : intakes_) {
    for (std::size_t taken = 0; has_room && taken < 2 * ipc::InputRing::capacity && intake->has_news();
         has_room = wait_for_room()) {
      taken += 1 + take_batch(*intake);
    }
  }
  for (LatestPublisher* latest : {&averages_, &forming_}) {
    latest->publish_some(SIZE_MAX);
    latest->start_round();
    latest->publish_some(SIZE_MAX);
  }
}

void Shard::attach(Intake& intake) {
  intake.use(positions_);
  arriving_.push_back(&intake);
  welcome_feeds();
}

void Shard::welcome_feeds() {
  for (; !arriving_.empty() && log_.is_open(); arriving_.erase(arriving_.begin())) {
    views::BlockWriter writer = log_.writer();
    arriving_.front()->note_arrival(writer);
    apply_own(writer);
    intakes_.push_back(arriving_.front());
  }
}

bool Shard::try_detach(const Intake& intake) {
  if (intake.has_news()) return false;
  std::erase(intakes_, &intake);
  std::erase(arriving_, &intake);
  return true;
}

std::uint64_t Shard::next_position(std::uint64_t source) const {
  const auto known = positions_.find(source);
  return known != positions_.end() ? known->second : 0;
}

}  // namespace tapeline::runtime
