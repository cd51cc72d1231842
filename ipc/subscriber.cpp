#include <algorithm>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include <tapeline/subscriber.hpp>

#include "ipc/delivered_alert.hpp"
#include "ipc/idler.hpp"
#include "ipc/result_messages.hpp"
#include "ipc/sole_use.hpp"
#include "ipc/topic_readers.hpp"

namespace tapeline {
namespace {

// Remembers what has been delivered of each latest value, so that none is repeated or goes backwards.
class Freshness {
 public:
  bool admit(const Average& average) {
    return advance(average_versions_[key(average.view, {}, average.asset)], average.version);
  }

  bool admit(const Candle& candle, std::uint64_t version) {
    Series& known = series_[key(candle.view, candle.interval, candle.asset)];
    if (candle.closed) {
      known.closed_start_ns = std::max(known.closed_start_ns, candle.start_ns);
      return true;
    }
    // The version only orders forming candles: it also rises when some other candle changes.
    return candle.start_ns > known.closed_start_ns && advance(known.version, version) &&
           std::exchange(known.forming, candle) != candle;
  }

 private:
  struct Series {
    std::uint64_t version = 0;
    std::int64_t closed_start_ns = INT64_MIN;
    Candle forming;
  };

  static bool advance(std::uint64_t& known, std::uint64_t version) {
    if (version <= known) return false;
    known = version;
    return true;
  }

  const std::string& key(std::string_view view, std::string_view interval, std::string_view asset) {
    return key_.assign(view).append(1, '\0').append(interval).append(1, '\0').append(asset);
  }

  std::string key_;
  std::unordered_map<std::string, std::uint64_t> average_versions_;
  std::unordered_map<std::string, Series> series_;
};

}  // namespace

template <class Result>
class Subscriber<Result>::Impl {
  static constexpr bool is_alert = std::is_convertible_v<Result, Alert>;
  static constexpr bool is_average = std::is_same_v<Result, Average>;

 public:
  explicit Impl(SubscriberOptions options) : options_(std::move(options)), idler_(options_.idle) {
    if (is_average && options_.from)
      throw UsageError("averages have no cursor: they start with current values");
    ipc::EngineWait wait(options_.engine, options_.timeout);
    for (bool has_waited = false; !attach(options_.from, has_waited); has_waited = true) {
      if (options_.while_waiting) options_.while_waiting();
      wait.pause();
    }
  }

  std::optional<Result> poll() {
    if (!fetch() && (--polls_to_clock_ != 0 || !maintain_if_due() || !fetch())) return std::nullopt;
    return deliver();
  }

  std::optional<Result> wait(std::chrono::nanoseconds timeout) {
    for (std::optional<ipc::Idler::Clock::time_point> start; !fetch();) {
      if (maintain_if_due() && fetch()) break;
      const auto now = ipc::Idler::Clock::now();
      if (!start) start = now;
      if (now - *start >= timeout) return std::nullopt;
      if (spin_for_news()) continue;
      if (options_.while_waiting) options_.while_waiting();
      idler_.rest();
    }
    idler_.reset();
    return deliver();
  }

  EngineState engine_state() const { return engine_->state(); }
  Cursor cursor() const { return log_ ? Cursor{engine_->header().epoch, log_->delivered_seqs()} : Cursor{}; }
  std::uint64_t missed() const { return earlier_missed_ + (log_ ? log_->missed() : 0); }
  std::uint64_t new_epochs() const { return new_epochs_; }

  ipc::SoleUse sole_use{"Subscriber"};

 private:
  bool attach(const std::optional<Cursor>& from, bool has_waited) {
    auto engine = ipc::EngineLink::open(options_.engine);
    if (!engine) return false;

    std::optional<ipc::LatestReader> latest;
    std::optional<ipc::LogReader> log;
    const bool new_epoch = from && from->epoch != 0 && from->epoch != engine->header().epoch;
    if (!is_average) {
      constexpr ipc::Topic topic = is_alert ? ipc::Topic::alerts : ipc::Topic::candles;
      auto seqs = from ? ipc::locate(*engine, topic, *from) : std::nullopt;
      if (from && !seqs) return false;
      // Whatever an engine that starts later publishes is "from now on".
      if (!from && has_waited) seqs = ipc::seqs_before_run(*engine, topic);
      log.emplace(*engine, topic, seqs);
    }
    if (is_average || (!is_alert && options_.forming)) {
      latest.emplace(*engine, is_average ? ipc::Topic::averages : ipc::Topic::forming_candles);
      if (!latest->synchronize()) return false;
    }

    earlier_missed_ = missed();
    new_epochs_ += new_epoch ? 1 : 0;
    log_ = std::move(log);
    latest_ = std::move(latest);
    engine_ = std::move(engine);
    freshness_ = {};
    absence_.reset();
    return true;
  }

  // Reading the clock takes longer than a poll, so a caller that polls in a tight loop seldom pays for it.
  [[gnu::noinline]] bool maintain_if_due() {
    constexpr std::uint32_t most_polls = 256;
    const bool due = ticks_now() >= next_check_ticks_;
    polls_per_clock_ = due ? 1 : std::min(polls_per_clock_ + 1, most_polls);
    polls_to_clock_ = polls_per_clock_;
    if (due) maintain();
    return due;
  }

  // Runs now and then, when the rings are empty.
  void maintain() {
    if (!absence_ && engine_->has_ended()) absence_.emplace(options_.engine, options_.timeout);
    if (!absence_) {
      if (latest_) latest_->synchronize();
    } else if (!has_news()) {  // an engine may publish and end between two looks at its rings
      engine_->let_go();
      if (!attach(Cursor{engine_->header().epoch, cursor().seq}, true)) absence_->check();
    }
    next_check_ticks_ = engine_->next_check_ticks();
  }

  bool has_news() const {
    return (log_ && log_->has_news()) || (!is_alert && latest_ && latest_->has_news());
  }

  // No pause instruction: it would add its length to the latency.
  bool spin_for_news() const {
    for (int polls = 0; polls < 1024; ++polls) {
      if (has_news()) return true;
    }
    return false;
  }

  // Makes the next result ready for deliver().
  bool fetch() {
    if constexpr (is_alert) {
      return log_->read(delivery_);
    } else {
      while ((log_ && log_->read(delivery_)) || (latest_ && latest_->read(delivery_))) {
        if (unpack(unpacked_)) return true;
      }
      return false;
    }
  }

  std::optional<Result> deliver() {
    if constexpr (is_alert) {
      return std::optional<Result>(std::in_place, ipc::DeliveredAlert{&delivery_});
    } else {
      return unpacked_;
    }
  }

  bool unpack(Candle& candle) {
    const std::uint64_t version = ipc::decode(delivery_.message, candle);
    candle.shard = delivery_.shard;
    candle.seq = candle.closed ? delivery_.seq : 0;
    return !latest_ || freshness_.admit(candle, version);
  }

  bool unpack(Average& average) {
    ipc::decode(delivery_.message, average);
    return freshness_.admit(average);
  }

  SubscriberOptions options_;
  std::optional<ipc::EngineLink> engine_;
  std::optional<ipc::LogReader> log_;
  std::optional<ipc::LatestReader> latest_;
  ipc::Delivery delivery_;
  Result unpacked_;
  Freshness freshness_;
  ipc::Idler idler_;
  std::uint64_t next_check_ticks_ = 0;
  std::uint32_t polls_per_clock_ = 1;
  std::uint32_t polls_to_clock_ = 1;
  std::optional<ipc::EngineWait> absence_;  // once the engine has ended
  std::uint64_t earlier_missed_ = 0;        // from engines that have ended
  std::uint64_t new_epochs_ = 0;
};

template <class Result>
Subscriber<Result>::Subscriber(SubscriberOptions options)
    : impl_(std::make_unique<Impl>(std::move(options))) {}

template <class Result>
Subscriber<Result>::Subscriber(Subscriber&& other) noexcept = default;

template <class Result>
Subscriber<Result>& Subscriber<Result>::operator=(Subscriber&& other) noexcept = default;

template <class Result>
Subscriber<Result>::~Subscriber() = default;

template <class Result>
[[gnu::flatten]] std::optional<Result> Subscriber<Result>::poll() {
  return ipc::InUse(impl_)->poll();
}

template <class Result>
[[gnu::flatten]] std::optional<Result> Subscriber<Result>::wait(std::chrono::nanoseconds timeout) {
  return ipc::InUse(impl_)->wait(timeout);
}

template <class Result>
EngineState Subscriber<Result>::engine_state() const {
  return ipc::InUse(impl_)->engine_state();
}

template <class Result>
Cursor Subscriber<Result>::cursor() const {
  return ipc::InUse(impl_)->cursor();
}

template <class Result>
std::uint64_t Subscriber<Result>::missed() const {
  return ipc::InUse(impl_)->missed();
}

template <class Result>
std::uint64_t Subscriber<Result>::new_epochs() const {
  return ipc::InUse(impl_)->new_epochs();
}

template class Subscriber<Alert>;
template class Subscriber<Candle>;
template class Subscriber<Average>;
template class Subscriber<ipc::DeliveredAlert>;

}  // namespace tapeline
