#include "perf/harness/throughput.hpp"

#include <chrono>
#include <thread>

#include "engine/runtime/config.hpp"
#include "perf/harness/stopwatch.hpp"

namespace tapeline::perf {
namespace {

// The producers keep in step, a stretch at a time. Otherwise each would send as much as any other, and the
// assets would lose their popularity.
std::uint64_t trades_per_stretch(Pace pace) {
  constexpr double most = 1 << 19;
  const double trades = pace.rate == 0 ? most : std::min(most, pace.rate / 50);
  return std::max<std::uint64_t>(1, static_cast<std::uint64_t>(trades) / pace.burst) * pace.burst;
}

// Nearly the most that a steady load leaves to be replayed.
std::uint64_t trades_before_kill() { return runtime::Config().rows_per_snapshot / 30 * 29; }

}  // namespace

std::uint64_t ThroughputOptions::most_trades() const {
  constexpr double beyond_any_rate = 3e8;
  return static_cast<std::uint64_t>(seconds * beyond_any_rate) + trades_before_kill();
}

Throughput measure_throughput(Rig& rig, const ThroughputOptions& options) {
  EngineProcess& engine = rig.engine();
  Throughput result{.engine_loaded_bytes = engine.resident_bytes()};

  const Stopwatch stopwatch;
  Order order{rig.position(), Schedule(options.pace, rig.ns_per_tick()), rig.position(), ticks_now()};
  while (stopwatch.seconds() < options.seconds && order.end - order.first < options.most_trades()) {
    order.end += trades_per_stretch(options.pace);
    rig.send(order);
  }
  rig.check_all_applied();
  result.seconds = stopwatch.seconds();

  result.missed_alerts = rig.wait_for_subscribers();
  if (rig.options().other_subscribers != 0) result.catch_up_seconds = stopwatch.seconds() - result.seconds;
  result.trades = order.end - order.first;
  result.alerts = rig.alerts_since_history();
  result.engine_peak_bytes = engine.peak_resident_bytes();
  result.stored_bytes = engine.stored_bytes();
  if (!rig.options().engine.ephemeral) {
    result.restart_in_flood_seconds = engine.restart();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    rig.send({.end = rig.position() + std::min(result.trades, trades_before_kill())});
    rig.check_all_applied();
    result.restart_seconds = engine.restart();
    rig.check_all_applied();
  }
  return result;
}

}  // namespace tapeline::perf
