#include "tools/forward/forwarder.hpp"

#include <algorithm>
#include <utility>

#include <tapeline/error.hpp>

#include "tools/forward/backoff.hpp"
#include "tools/forward/epochs.hpp"
#include "tools/output/subscriber_notes.hpp"
#include "tools/output/values.hpp"

namespace tapeline::forward {
namespace {

// Unwinds any wait. It is no Error, so that no destination takes it for a failure.
struct Stopped {};

// A backlog that --asset mostly passes over must not hold back the few results that it lets through.
constexpr std::size_t most_reads_per_turn = 100'000;
// Between saves of a cursor that has only passed over other assets.
constexpr std::chrono::seconds idle_save_gap{1};

template <class Result>
class Forwarder {
 public:
  Forwarder(const Options& options, Destination& destination, CursorFile& cursor, TakeTurn take_turn)
      : options_(&options),
        destination_(&destination),
        cursor_(&cursor),
        take_turn_(std::move(take_turn)),
        subscriber_({.engine = options.engine,
                     .from = cursor.saved() ? cursor.saved() : options.from,
                     .idle = Idle::sleep,
                     .timeout = options.timeout,
                     .while_waiting = take_turn_}) {}

  void run() {
    if (!cursor_->saved()) check_from();
    // At once, so that whatever comes from now on is delivered even if this process dies.
    if (!cursor_->saved()) cursor_->save(subscriber_.cursor());
    notes_.note_new_epoch(subscriber_);
    learn_epochs();
    destination_->connect(take_turn_);
    output::note(fmt::format("forwarding the {} of engine '{}' after {}", name_of(options_->topic),
                             options_->engine, subscriber_.cursor().to_string()));
    while (delivered_ < options_->count) {
      take_turn_();
      destination_->tend();
      gather();
      notes_.note_missed(subscriber_);
      if (gathered_ == 0) {
        if (Clock::now() >= saved_at_ + idle_save_gap) save();
      } else if (must_send() || Clock::now() >= next_send_) {
        send();
      }
    }
  }

  std::uint64_t delivered() const { return delivered_; }
  std::uint64_t missed() const { return notes_.missed(); }

 private:
  // A subscriber takes a place that the engine does not know for the start, which would page people.
  void check_from() const {
    const std::optional<Cursor>& from = options_->from;
    if (!from || *from == Cursor{} || ask_for_epochs().has(from->epoch)) return;
    throw UsageError(
        fmt::format("engine '{}' does not know the epoch in --from {}; give --from now or --from start",
                    options_->engine, from->to_string()));
  }

  bool must_send() const { return destination_->is_full() || delivered_ + gathered_ == options_->count; }

  void gather() {
    const Clock::duration patience =
        gathered_ == 0 ? turn_length : std::min<Clock::duration>(turn_length, next_send_ - Clock::now());
    std::optional<Result> result = subscriber_.wait(patience);
    notes_.note_state(subscriber_, result.has_value());
    for (std::size_t reads = 1;; ++reads) {
      if (notes_.note_new_epoch(subscriber_)) learn_epochs();
      if (!result) return;
      add(*result);
      if (must_send() || reads == most_reads_per_turn) return;
      result = subscriber_.poll();
    }
  }

  void add(const Result& result) {
    const auto& assets = options_->assets;
    if (!assets.empty() && std::ranges::find(assets, std::string_view(result.asset)) == assets.end()) return;
    destination_->add(Keyed<Result>{epochs_.maker_of(result.shard, result.seq), result});
    ++gathered_;
  }

  void send() {
    destination_->send(take_turn_);
    delivered_ += std::exchange(gathered_, 0);
    next_send_ = Clock::now() + options_->every;
    save();
  }

  void save() {
    cursor_->save(subscriber_.cursor());
    saved_at_ = Clock::now();
  }

  Epochs ask_for_epochs() const {
    const std::uint64_t current = subscriber_.cursor().epoch;
    const ipc::Topic topic = options_->topic == Topic::alerts ? ipc::Topic::alerts : ipc::Topic::candles;
    return {options_->engine, options_->timeout, topic, current, take_turn_};
  }

  void learn_epochs() {
    epochs_ = ask_for_epochs();
    if (!epochs_.are_stored())
      output::note("the engine is ephemeral, so results can be lost while they wait to be delivered");
  }

  const Options* options_;
  Destination* destination_;
  CursorFile* cursor_;
  TakeTurn take_turn_;
  Subscriber<Result> subscriber_;
  Epochs epochs_;
  output::SubscriberNotes notes_;
  std::uint64_t gathered_ = 0;  // in the destination, and not yet confirmed
  std::uint64_t delivered_ = 0;
  Clock::time_point next_send_;
  Clock::time_point saved_at_;
};

template <class Result>
std::uint64_t deliver_topic(const Options& options, Destination& destination, CursorFile& cursor,
                            const TakeTurn& take_turn) {
  std::optional<Forwarder<Result>> forwarder;
  try {
    forwarder.emplace(options, destination, cursor, take_turn).run();
  } catch (const Stopped&) {
    if (!forwarder) return 0;
  }
  output::note("delivered " + output::counted(forwarder->delivered(), "result"));
  return forwarder->missed();
}

}  // namespace

std::uint64_t deliver(const Options& options, Destination& destination, CursorFile& cursor,
                      const std::function<bool()>& should_stop) {
  const TakeTurn take_turn = [&] {
    if (should_stop()) throw Stopped{};
  };
  return options.topic == Topic::alerts ? deliver_topic<Alert>(options, destination, cursor, take_turn)
                                        : deliver_topic<Candle>(options, destination, cursor, take_turn);
}

}  // namespace tapeline::forward
