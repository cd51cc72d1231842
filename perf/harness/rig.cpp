#include "perf/harness/rig.hpp"

#include <chrono>

#include <fmt/core.h>

#include "feeders/generator.hpp"
#include "ipc/clock.hpp"
#include "perf/harness/placement.hpp"

namespace tapeline::perf {
namespace {

constexpr std::chrono::seconds patience(1);  // with an engine that has ended

void date_history(Load& load, std::uint64_t history, std::uint64_t trades_to_come) {
  const std::int64_t history_ns = history != 0 ? 30 * day_ns : 0;
  const auto to_come_ns = static_cast<std::int64_t>(trades_to_come) * feeders::standard_spacing_ns;
  // Whenever this runs, the same midnights are among the trades to come.
  const std::int64_t end_ns = floor_to_multiple(wall_clock_ns() - to_come_ns, day_ns) - hour_ns;
  load.set_times(0, end_ns - history_ns,
                 history_ns / static_cast<std::int64_t>(std::max<std::uint64_t>(history, 1)));
}

}  // namespace

Rig::Rig(const RigOptions& options, std::uint64_t trades_to_come)
    : options_(options),
      engine_(options.engine),
      load_(options.load),
      producer_(join_as_producer(engine_.name(), 0, load_)),
      averages_({.engine = engine_.name(), .timeout = patience}),
      candles_({.engine = engine_.name(), .forming = true, .timeout = patience}),
      ns_per_tick_(measure_ns_per_tick()) {
  date_history(load_, options.history, trades_to_come);
  runtime::run_only_on(runtime::cores_other_than(engine_.cores()));
}

bool Rig::shares_cores() const {
  return are_cores_shared(engine_.cores(), options_.producers + options_.other_subscribers, core_count_);
}

void Rig::publish_history() {
  position_ = options_.history;
  carry_out({.end = position_}, load_, producer_, !shares_cores());
  check_all_applied();
  history_alerts_ = engine_.alerts();
  load_.set_times(position_, load_.time_of(position_), feeders::standard_spacing_ns);
  crew_.emplace(
      Crew::Options{engine_.name(), options_.producers, options_.other_subscribers, !shares_cores()}, load_);
  load_.keep_share(0, options_.producers);
}

void Rig::start_others(const Order& order) {
  position_ = order.end;
  crew_->give(order);
}

void Rig::send(const Order& order) {
  start_others(order);
  carry_out(order, load_, producer_, !shares_cores());
  wait_for_others();
}

void Rig::publish_extra(const Trade& trade) {
  producer_.publish(trade);
  ++extra_trades_;
}

void Rig::check_all_applied() {
  const std::uint64_t applied = producer_.flush().applied() + (crew_ ? crew_->flush() : 0);
  if (applied != position_ + extra_trades_)
    throw Error(fmt::format("the engine applied {} of {} trades", applied, position_ + extra_trades_));
}

}  // namespace tapeline::perf
