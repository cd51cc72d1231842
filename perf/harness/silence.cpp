// The first trade after a silence.
#include <chrono>
#include <random>
#include <thread>

#include <tapeline/subscriber.hpp>

#include "ipc/time_units.hpp"
#include "perf/harness/interruption.hpp"
#include "perf/harness/latency.hpp"
#include "perf/harness/stopwatch.hpp"

namespace tapeline::perf {
namespace {

using namespace std::chrono_literals;

// Idle::adaptive spins for a second.
constexpr double silence_seconds = 1.03;

class SilenceProbe {
 public:
  explicit SilenceProbe(Rig& rig)
      : rig_(&rig),
        alerts_({.engine = rig.engine().name(), .timeout = 1s}),
        closed_candles_({.engine = rig.engine().name(), .timeout = 1s}),
        time_ns_(floor_to_multiple(rig.load().time_of(rig.position()), minute_ns) + minute_ns) {
    // Every asset starts a new minute, or their candles would be closing all through the silences.
    for (std::uint32_t asset = 0; asset < rig.options().load.assets; ++asset)
      rig.publish_extra(next_trade(asset, 1));
    rig.check_all_applied();
  }

  void time_one(Samples& to_detection, Samples& to_subscriber) {
    wait_for_silence();
    const auto count = static_cast<std::uint32_t>(to_subscriber.size());
    // Beyond any generated amount, and each in a bucket of its own, so that it is not taken for a lot size.
    const Trade trade = next_trade(count % rig_->options().load.assets, 1e7 * (count + 1));

    // A random wait of many naps, so that the trade may fall anywhere in one. It also wakes this core.
    std::uniform_int_distribution<std::int64_t> wait_ns(millisecond_ns, 11 * millisecond_ns);
    const std::uint64_t due_ticks = ticks_now() + to_ticks(wait_ns(random_), rig_->ns_per_tick());
    while (alerts_.poll() || ticks_now() < due_ticks) {
    }
    rig_->publish_extra(trade);
    const std::uint64_t deadline_ticks = due_ticks + to_ticks(4 * second_ns, rig_->ns_per_tick());
    while (ticks_now() < deadline_ticks) {
      const auto alert = alerts_.poll();
      if (!alert) continue;
      to_subscriber.push_back(to_sample(ticks_afterwards() - due_ticks, rig_->ns_per_tick()));
      // From the trade's own stamp: after a silence, publish goes on to a system call.
      to_detection.push_back(to_sample(0, 0, alert->detected_at_ns - alert->published_at_ns));
      return;
    }
    throw Error("a very large trade did not alert; change the views' settings");
  }

 private:
  Trade next_trade(std::uint32_t asset, double amount) {
    Load& load = rig_->load();
    Trade trade = load.next(load.next_number() + 1).front();
    trade.time_ns = time_ns_++;
    trade.asset = load.asset(asset);
    trade.amount = amount;
    return trade;
  }

  // Closing a candle is work, after which the engine may spin again.
  void wait_for_silence() {
    for (Stopwatch silence; silence.seconds() < silence_seconds; std::this_thread::sleep_for(10ms)) {
      check_not_interrupted();
      while (closed_candles_.poll()) silence = {};
    }
  }

  Rig* rig_;
  Subscriber<Alert> alerts_;
  Subscriber<Candle> closed_candles_;
  std::int64_t time_ns_;
  std::mt19937 random_{std::random_device()()};
};

}  // namespace

Latency measure_after_silence(Rig& rig, double seconds) {
  SilenceProbe probe(rig);
  Samples to_detection;
  Samples to_subscriber;
  const Stopwatch stopwatch;
  do {
    probe.time_one(to_detection, to_subscriber);
  } while (stopwatch.seconds() + silence_seconds < seconds);
  rig.check_all_applied();
  const std::uint64_t trades = to_subscriber.size();
  return {.to_detection = Distribution(std::move(to_detection)),
          .to_subscriber = Distribution(std::move(to_subscriber)),
          .trades = trades,
          .missed_alerts = rig.wait_for_subscribers()};
}

}  // namespace tapeline::perf
