#include "perf/harness/latency.hpp"

#include <cmath>
#include <vector>

#include <tapeline/subscriber.hpp>

#include "ipc/clock.hpp"
#include "perf/harness/echo.hpp"

namespace tapeline::perf {
namespace {

using Samples = std::vector<std::uint32_t>;

// Not before the instructions ahead of it have finished.
std::uint64_t ticks_afterwards() {
#if defined(__x86_64__)
  __builtin_ia32_lfence();
#else
  asm volatile("isb" : : : "memory");
#endif
  return ticks_now();
}

// About 20 ms, and enough trades for some tens of alerts.
std::size_t trades_per_round(double rate) { return static_cast<std::size_t>(std::max(rate / 50, 4'000.0)); }

std::size_t round_count(const LatencyOptions& options) {
  const double trades = options.seconds / 2 * options.rate;
  return static_cast<std::size_t>(std::ceil(trades / static_cast<double>(trades_per_round(options.rate))));
}

class Schedule {
 public:
  Schedule(std::size_t count, double rate, double ns_per_tick)
      : count_(count),
        ns_per_tick_(ns_per_tick),
        period_ticks_(1e9 / rate / ns_per_tick),
        start_ticks_(ticks_now()) {}

  // Calls prepare(index) ahead of time, try_send(index) once it is due, and poll() in between.
  template <class Prepare, class TrySend, class Poll>
  void run(Prepare prepare, TrySend try_send, Poll poll) const {
    for (std::size_t index = 0; index < count_; ++index) {
      prepare(index);
      const std::uint64_t due = due_ticks(index);
      for (poll();; poll()) {
        if (ticks_now() >= due && try_send(index)) break;
      }
    }
  }

  // The process on the other core has just been resumed, and the last answers are waited for differently.
  bool counts(std::size_t index) const { return index >= count_ / 10 && index + 1 < count_; }

  std::uint32_t ns_since_due(std::size_t index, std::uint64_t ticks, std::int64_t plus_ns = 0) const {
    const double ns =
        static_cast<double>(ticks - due_ticks(index)) * ns_per_tick_ + static_cast<double>(plus_ns);
    return static_cast<std::uint32_t>(std::clamp(ns, 0.0, 4e9));
  }

 private:
  std::uint64_t due_ticks(std::size_t index) const {
    return start_ticks_ + static_cast<std::uint64_t>(static_cast<double>(index + 1) * period_ticks_);
  }

  std::size_t count_;
  double ns_per_tick_;
  double period_ticks_;
  std::uint64_t start_ticks_;
};

class Probe {
 public:
  Probe(Rig& rig, double rate)
      : rig_(&rig),
        echo_(rig.engine_core()),
        alerts_({.engine = rig.engine_name()}),
        rate_(rate),
        trades_(trades_per_round(rate)),
        ticks_(trades_.size()) {
    echo_.process().pause();
    receipts_.reserve(trades_.size());
  }

  Samples time_floor() {
    rig_->engine().pause();
    echo_.process().resume();
    const Schedule schedule(trades_.size(), rate_, ns_per_tick_);
    std::size_t answered = 0;
    const auto poll = [&] {
      if (echo_.poll()) ticks_[answered++] = ticks_afterwards();
    };
    schedule.run([](std::size_t) {}, [&](std::size_t) { return echo_.try_ping(); }, poll);
    while (answered < trades_.size()) poll();
    echo_.process().pause();
    rig_->engine().resume();

    Samples samples;
    for (std::size_t index = 0; index < answered; ++index) {
      if (schedule.counts(index)) samples.push_back(schedule.ns_since_due(index, ticks_[index]));
    }
    return samples;
  }

  void time_engine(Samples& to_detection, Samples& to_subscriber) {
    for (Trade& trade : trades_) {
      if (generated_.empty()) generated_ = rig_->next_trades();
      trade = generated_.front();
      generated_ = generated_.subspan(1);
    }
    receipts_.clear();
    const Schedule schedule(trades_.size(), rate_, ns_per_tick_);
    send_trades(schedule);

    for (const Receipt& receipt : receipts_) {
      const auto index = static_cast<std::size_t>((receipt.time_ns - trades_.front().time_ns) /
                                                  feeders::standard_spacing_ns);
      if (!schedule.counts(index)) continue;
      to_detection.push_back(schedule.ns_since_due(index, ticks_[index], receipt.publish_to_detection_ns));
      to_subscriber.push_back(schedule.ns_since_due(index, receipt.ticks));
    }
  }

 private:
  struct Receipt {
    std::uint64_t ticks;
    std::int64_t time_ns;
    std::int64_t publish_to_detection_ns;
  };

  void send_trades(const Schedule& schedule) {
    Producer& producer = rig_->producer();
    // A feed handler has just parsed its trade, so the trade is in its cache.
    Trade trade;
    UserId user_id;
    const auto prepare = [&](std::size_t index) {
      trade = trades_[index];
      trade.user_id = user_id = trade.user_id;
    };
    const auto try_send = [&](std::size_t index) {
      const PublishStatus status = producer.try_publish(trade);
      if (status == PublishStatus::no_engine) throw Error("the engine has ended");
      ticks_[index] = ticks_now();  // later than the trade's own stamp, so to_detection errs high
      return status == PublishStatus::published;
    };
    const auto poll = [&] {
      const auto alert = alerts_.poll();
      if (alert)
        receipts_.push_back(
            {ticks_afterwards(), alert->time_ns, alert->detected_at_ns - alert->published_at_ns});
      return alert.has_value();
    };
    schedule.run(prepare, try_send, poll);
    rig_->check_all_applied();
    while (poll()) {
    }
    if (alerts_.missed() != 0) throw Error("the probe fell behind the alerts; lower --rate");
  }

  Rig* rig_;
  Echo echo_;
  Subscriber<Alert> alerts_;
  double rate_;
  double ns_per_tick_ = measure_ns_per_tick();
  std::span<const Trade> generated_;
  std::vector<Trade> trades_;
  std::vector<std::uint64_t> ticks_;  // when each trade was sent, or each ping answered
  std::vector<Receipt> receipts_;
};

}  // namespace

std::uint64_t LatencyOptions::most_trades() const {
  return (round_count(*this) + 1) * trades_per_round(rate);
}

Latency measure_latency(Rig& rig, const LatencyOptions& options) {
  if (!rig.has_own_core())
    throw Error("measuring latency takes two cores, and this process may use only one");
  Probe probe(rig, options.rate);
  Samples floor;
  Samples to_detection;
  Samples to_subscriber;
  std::vector<double> differences;
  for (std::size_t round = 0; round < round_count(options); ++round) {
    Samples round_floor = probe.time_floor();
    floor.insert(floor.end(), round_floor.begin(), round_floor.end());
    const std::size_t earlier = to_subscriber.size();
    probe.time_engine(to_detection, to_subscriber);
    if (const auto samples = std::span(to_subscriber).subspan(earlier); !samples.empty()) {
      differences.push_back(static_cast<double>(percentile(samples, 0.5)) -
                            percentile(std::span(round_floor), 0.5));
    }
  }
  if (differences.empty()) throw Error("no trade alerted; raise --seconds");
  return {Percentiles::of(floor), Percentiles::of(to_detection), Percentiles::of(to_subscriber),
          percentile(std::span(differences), 0.5), round_count(options) * trades_per_round(options.rate)};
}

}  // namespace tapeline::perf
