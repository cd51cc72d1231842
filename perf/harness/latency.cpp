#include "perf/harness/latency.hpp"

#include <cmath>
#include <vector>

#include <tapeline/subscriber.hpp>

#include "ipc/time_units.hpp"
#include "perf/harness/echo.hpp"
#include "perf/harness/interruption.hpp"
#include "perf/harness/stopwatch.hpp"

namespace tapeline::perf {
namespace {

std::size_t round_count(const LatencyOptions& options) {
  const double trades = options.seconds / 2 * options.pace.rate;
  return static_cast<std::size_t>(std::ceil(trades / static_cast<double>(Round(options.pace).trades())));
}

// Each from when it was due.
struct EngineSamples {
  Samples to_publish;
  Samples to_detection;
  Samples to_subscriber;
};

class Probe {
 public:
  Probe(Rig& rig, Pace pace)
      : rig_(&rig),
        echo_(rig.engine().cores().back()),
        alerts_({.engine = rig.engine().name(), .timeout = std::chrono::seconds(1)}),
        earlier_alerts_(rig.alerts_since_history()),
        round_(pace),
        schedule_(pace, rig.ns_per_tick()),
        ticks_(round_.trades()),
        receipts_(round_.trades()) {  // so that its pages exist before any timing
    echo_.process().pause();
  }

  std::size_t rounds_with_full_ring() const { return rounds_with_full_ring_; }
  std::uint64_t missed_alerts() const { return alerts_.missed(); }

  // Takes this producer's share of the next round.
  void prepare_round() {
    trades_.clear();
    due_ticks_.clear();
    const std::uint64_t first = rig_->position();
    Load& load = rig_->load();
    for (std::uint64_t number = 0; (number = load.next_number()) < first + round_.trades();) {
      trades_.push_back(load.next(number + 1).front());
      due_ticks_.push_back(schedule_.due_ticks(number - first));
    }
  }

  Samples time_floor() {
    rig_->engine().process().pause();
    echo_.process().resume();
    start_ticks_ = ticks_now();
    std::size_t answered = 0;
    const auto poll = [&] {
      if (echo_.poll()) ticks_[answered++] = ticks_afterwards();
    };
    const auto try_send = [&](std::size_t) {
      if (echo_.try_ping()) return true;
      echo_.check_alive_now_and_then();
      return false;
    };
    follow_schedule([](std::size_t) {}, try_send, poll);
    for (; answered < trades_.size(); poll()) echo_.check_alive_now_and_then();
    echo_.process().pause();
    rig_->engine().process().resume();

    Samples samples;
    for (std::size_t index = first_counted(); index < answered; ++index)
      samples.push_back(ns_since_due(index, ticks_[index]));
    return samples;
  }

  void time_engine(EngineSamples& samples) {
    receipts_.clear();
    start_ticks_ = ticks_now();
    const std::uint64_t first = rig_->position();
    rig_->start_others({first + round_.trades(), schedule_, first, start_ticks_});
    send_trades();
    read_remaining_alerts();

    // With late trades, a time alone does not tell which trade it was.
    std::ranges::sort(receipts_, {}, &Receipt::trade);
    for (std::size_t index = first_counted(); index < trades_.size(); ++index) {
      const TradeKey trade{trades_[index].time_ns, trades_[index].amount.value_or(0)};
      for (auto receipt = std::ranges::lower_bound(receipts_, trade, {}, &Receipt::trade);
           receipt != receipts_.end() && receipt->trade == trade; ++receipt) {
        samples.to_publish.push_back(ns_since_due(index, ticks_[index]));
        samples.to_detection.push_back(ns_since_due(index, ticks_[index], receipt->publish_to_detection_ns));
        samples.to_subscriber.push_back(ns_since_due(index, receipt->ticks));
      }
    }
  }

 private:
  using TradeKey = std::pair<std::int64_t, double>;  // time and amount

  struct Receipt {
    std::uint64_t ticks;
    TradeKey trade;
    std::int64_t publish_to_detection_ns;
  };

  // Calls prepare(index) ahead of time, try_send(index) once it is due, and poll() in between.
  template <class Prepare, class TrySend, class Poll>
  void follow_schedule(Prepare prepare, TrySend try_send, Poll poll) const {
    for (std::size_t index = 0, count = trades_.size(); index < count; ++index) {
      if (index % 64 == 0) check_not_interrupted();
      prepare(index);
      const std::uint64_t due = start_ticks_ + due_ticks_[index];
      for (poll();; poll()) {
        if (ticks_now() >= due && try_send(index)) break;
      }
    }
  }

  std::size_t first_counted() const {
    return std::ranges::lower_bound(due_ticks_, schedule_.due_ticks(round_.warm_up_trades())) -
           due_ticks_.begin();
  }

  std::uint32_t ns_since_due(std::size_t index, std::uint64_t ticks, std::int64_t plus_ns = 0) const {
    return to_sample(ticks - start_ticks_ - due_ticks_[index], rig_->ns_per_tick(), plus_ns);
  }

  [[gnu::always_inline]] bool poll_alert() {
    const auto alert = alerts_.poll();
    if (!alert) return false;
    receipts_.push_back({ticks_afterwards(),
                         {alert->time_ns, alert->amount},
                         alert->detected_at_ns - alert->published_at_ns});
    return true;
  }

  void send_trades() {
    Producer& producer = rig_->producer();
    // A feed handler has just parsed its trade, so the trade is in its cache.
    Trade trade;
    UserId user_id;
    bool met_full_ring = false;
    const auto prepare = [&](std::size_t index) {
      trade = trades_[index];
      trade.user_id = user_id = trade.user_id;
    };
    const auto try_send = [&](std::size_t index) {
      const PublishStatus status = producer.try_publish(trade);
      ticks_[index] = ticks_now();  // later than the trade's own stamp, so to_detection errs high
      if (status == PublishStatus::published) return true;
      if (status == PublishStatus::no_engine) throw Error("the engine has ended");
      check_not_interrupted();
      met_full_ring = true;
      return false;
    };
    follow_schedule(prepare, try_send, [&] { poll_alert(); });
    rounds_with_full_ring_ += met_full_ring ? 1 : 0;
  }

  void read_remaining_alerts() {
    // A flush waits for the disk, so the last burst or a backlog is read before it.
    const std::uint64_t lull_ticks = to_ticks(2 * millisecond_ns, rig_->ns_per_tick());
    for (std::uint64_t last_ticks = ticks_now(); ticks_now() - last_ticks < lull_ticks;) {
      if (poll_alert()) last_ticks = receipts_.back().ticks;
    }
    rig_->wait_for_others();
    rig_->check_all_applied();
    // Those that must come from storage are the slowest, so none may be left out.
    const std::uint64_t alerts = rig_->alerts_since_history() - earlier_alerts_;
    while (received_ + receipts_.size() + alerts_.missed() < alerts) {
      if (!poll_alert()) check_not_interrupted();
    }
    received_ += receipts_.size();
  }

  Rig* rig_;
  Echo echo_;
  Subscriber<Alert> alerts_;
  std::uint64_t earlier_alerts_;
  std::uint64_t received_ = 0;
  std::size_t rounds_with_full_ring_ = 0;
  Round round_;
  Schedule schedule_;
  std::uint64_t start_ticks_ = 0;
  std::vector<Trade> trades_;
  std::vector<std::uint64_t> due_ticks_;  // from the start
  std::vector<std::uint64_t> ticks_;      // when each trade was sent, or each ping answered
  std::vector<Receipt> receipts_;
};

// A backlog that grows through each round shows in the median, and a stall does not.
std::optional<Limit> find_limit(const Latency& latency, Pace pace, double to_publish_p50_ns,
                                bool ring_is_usually_full) {
  if (latency.missed_alerts != 0) return Limit::subscriber;
  const double p50_ns = latency.to_subscriber.at(0.5);
  if (p50_ns <= millisecond_ns + pace.burst_seconds() * second_ns) return std::nullopt;
  return ring_is_usually_full || to_publish_p50_ns < p50_ns / 2 ? Limit::engine : Limit::probe;
}

}  // namespace

std::uint64_t LatencyOptions::most_trades() const { return round_count(*this) * Round(pace).trades(); }

Latency measure_latency(Rig& rig, const LatencyOptions& options) {
  const std::uint64_t first = rig.position();
  const std::uint64_t missed_earlier = rig.wait_for_subscribers();
  Probe probe(rig, options.pace);
  Samples floor;
  EngineSamples samples;
  std::vector<double> differences;
  std::size_t rounds = 0;
  // At a rate beyond reach, the rounds take far longer than planned.
  for (const Stopwatch stopwatch;
       rounds < round_count(options) && (differences.empty() || stopwatch.seconds() < 2 * options.seconds);
       ++rounds) {
    probe.prepare_round();
    Samples round_floor = probe.time_floor();
    floor.insert(floor.end(), round_floor.begin(), round_floor.end());
    const std::size_t earlier = samples.to_subscriber.size();
    probe.time_engine(samples);
    if (const auto round = std::span(samples.to_subscriber).subspan(earlier); !round.empty())
      differences.push_back(static_cast<double>(percentile(round, 0.5)) -
                            percentile(std::span(round_floor), 0.5));
  }
  if (differences.empty()) throw Error("no trade alerted; raise --seconds, or change the views' settings");

  const auto day_of = [&](std::uint64_t number) {
    return static_cast<std::uint64_t>(rig.load().time_of(number) / day_ns);
  };
  Latency latency{Distribution(std::move(floor)),
                  Distribution(std::move(samples.to_detection)),
                  Distribution(std::move(samples.to_subscriber)),
                  percentile(std::span(differences), 0.5),
                  rig.position() - first,
                  std::max(probe.missed_alerts(), rig.wait_for_subscribers() - missed_earlier),
                  day_of(rig.position()) - day_of(first)};
  latency.limit = find_limit(latency, options.pace, percentile(std::span(samples.to_publish), 0.5),
                             2 * probe.rounds_with_full_ring() > rounds);
  return latency;
}

}  // namespace tapeline::perf
